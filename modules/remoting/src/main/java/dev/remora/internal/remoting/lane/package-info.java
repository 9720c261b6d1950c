/**
 * The protocol of a lane, which carries one node's actor messages to another over one channel.
 *
 * <p>Messages with the same key arrive in order. Both ends number the messages as their last frames
 * pass. The sender keeps each until the receiver has acknowledged its number, so it can send the
 * rest again after a break, once the receiver has said how many it delivered.
 */
@NullMarked
package dev.remora.internal.remoting.lane;

import org.jspecify.annotations.NullMarked;
