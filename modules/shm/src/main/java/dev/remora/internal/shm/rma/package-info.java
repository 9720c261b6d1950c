/** The initiator's end of a link: writes, reads and atomics on the owner's memory. */
@NullMarked
package dev.remora.internal.shm.rma;

import org.jspecify.annotations.NullMarked;
