/**
 * The interface that every device implements, and what is written once above it.
 *
 * <p>Memory is exposed as a {@link dev.remora.internal.transport.Grant}. A connection carries work
 * one way: from a {@link dev.remora.internal.transport.Link} to a {@link
 * dev.remora.internal.transport.PassiveEnd}. Nothing here locks: each device and each link has one
 * owner at a time, which may move between threads with a happens-before edge.
 */
@NullMarked
package dev.remora.internal.transport;

import org.jspecify.annotations.NullMarked;
