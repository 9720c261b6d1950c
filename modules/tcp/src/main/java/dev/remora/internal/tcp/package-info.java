/**
 * The TCP device, in pure Java.
 *
 * <p>A link's owner reads and writes its socket itself. One thread a device, the {@code Reactor},
 * plays the NIC: it does the handshakes, serves all passive ends, and wakes the links that sleep.
 *
 * <ul>
 *   <li>The target takes nothing from a frame on trust, and no frame holds an address.
 *   <li>It holds a grant for one non-blocking call at a time, so no peer can delay a revocation.
 *   <li>It answers in order, and answers a write only when its last byte is in the region.
 *   <li>It answers a send only when it has been delivered, and reads nothing behind one that waits.
 * </ul>
 */
@NullMarked
package dev.remora.internal.tcp;

import org.jspecify.annotations.NullMarked;
