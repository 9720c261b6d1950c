/**
 * The table of names, of which every node has a replica. See docs/internals/endpoint.md. Nothing
 * here is thread-safe or knows of Pekko.
 */
@NullMarked
package dev.remora.internal.endpoint.replica;

import org.jspecify.annotations.NullMarked;
