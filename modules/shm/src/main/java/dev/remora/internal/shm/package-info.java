/**
 * The shared-memory device: the initiator copies straight into or out of the owner's memory, and
 * the owner does no work except to receive messages. Same-user processes trust each other to follow
 * these invariants.
 *
 * <ol>
 *   <li>An initiator touches a grant's bytes only while its lane is busy with the grant's slot, and
 *       only if it read the grant's key after it entered the lane.
 *   <li>An owner clears a key before it looks at the lanes. Both sides' accesses are volatile, so
 *       either the initiator sees no key or the owner sees a busy lane.
 *   <li>A grant's entry and memory stay as they are until no living process is busy with its slot.
 *   <li>A lane is entered only by a compare-and-set that names its generation, and changes hands
 *       only when it is idle or its process has exited. The poller and each direct caller use
 *       different lanes. No generation is used twice.
 *   <li>The liveness word names a thread from before the device is offered until the device closes
 *       or its process dies. An access counts as done only if the word named a thread both before
 *       and after it.
 *   <li>A slab never moves, shrinks or changes its number, so a peer maps it once.
 *   <li>Mappings have no arena, so each has one holder, who forgets it when unmapping it. Users get
 *       only blocks, and a slab stays mapped while any of its blocks is open.
 *   <li>Before an end of a channel sleeps, it sets its flag in the ring and polls once more. The
 *       other end publishes and then reads the flag. So either sees the other, and no wake-up is
 *       lost.
 * </ol>
 */
@NullMarked
package dev.remora.internal.shm;

import org.jspecify.annotations.NullMarked;
