/** How processes find, check and wake each other: the control file, handshakes and wake-ups. */
@NullMarked
package dev.remora.internal.shm.control;

import org.jspecify.annotations.NullMarked;
