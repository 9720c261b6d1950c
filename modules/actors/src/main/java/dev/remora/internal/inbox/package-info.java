/** Inboxes: their receives, arrivals and waits. */
@NullMarked
package dev.remora.internal.inbox;

import org.jspecify.annotations.NullMarked;
