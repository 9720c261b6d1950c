/** Cuts transfers into chunks, and keeps their deadlines and their order. */
@NullMarked
package dev.remora.internal.transport.queue;

import org.jspecify.annotations.NullMarked;
