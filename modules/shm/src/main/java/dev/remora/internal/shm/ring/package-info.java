/** Channels, which carry frames through two rings in a file of their own. */
@NullMarked
package dev.remora.internal.shm.ring;

import org.jspecify.annotations.NullMarked;
