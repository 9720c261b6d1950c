/** Checks operations, and starts them on a path, in the calling thread or on another node. */
@NullMarked
package dev.remora.internal.submit;

import org.jspecify.annotations.NullMarked;
