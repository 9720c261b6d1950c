/**
 * Broadcasts and publications. Every receiver gets its blocks from another, and checks each before
 * it is stored. All classes but {@link dev.remora.internal.broadcast.BroadcastsRef} live inside one
 * actor, and reach the world only through a {@link dev.remora.internal.broadcast.Site}.
 */
@NullMarked
package dev.remora.internal.broadcast;

import org.jspecify.annotations.NullMarked;
