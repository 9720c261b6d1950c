/** A cluster node that holds named buffers. */
@NullMarked
package dev.remora.internal.endpoint.node;

import org.jspecify.annotations.NullMarked;
