/**
 * The TCP device, in pure Java.
 *
 * <p>A poller reads and writes the sockets of its links and channels itself. Each device has one
 * thread, the {@code Reactor}, which runs the handshakes, serves the targets' ends of all links,
 * and wakes sleeping pollers.
 *
 * <ul>
 *   <li>The target checks every field of a request, and no frame holds an address.
 *   <li>It pins a grant for one non-blocking call at a time, so no peer can delay a revocation.
 *   <li>It answers in order, and answers a write only when its last byte is in the region.
 * </ul>
 */
@NullMarked
package dev.remora.internal.tcp;

import org.jspecify.annotations.NullMarked;
