/**
 * Decides whether a peer's messages go over a lane or over Artery, and moves them between the two.
 *
 * <p>Order holds because only one way is in use at a time. A lane opens only after Artery has
 * flushed what it was given. After a lane, nothing is sent until the peer has fenced that lane and
 * said how much of it was delivered.
 */
@NullMarked
package dev.remora.internal.remoting.route;

import org.jspecify.annotations.NullMarked;
