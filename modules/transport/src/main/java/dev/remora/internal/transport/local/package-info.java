/** Links and channels whose bytes a CPU copies, within a node or through shared memory. */
@NullMarked
package dev.remora.internal.transport.local;

import org.jspecify.annotations.NullMarked;
