/** Files from one node's disk to another's. */
@NullMarked
package dev.remora.internal.file;

import org.jspecify.annotations.NullMarked;
