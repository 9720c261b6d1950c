/** The protocol that carries the messages for all of a peer's inboxes over one channel. */
@NullMarked
package dev.remora.internal.transport.message;

import org.jspecify.annotations.NullMarked;
