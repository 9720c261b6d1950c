/** From an operation to its tasks: checks, placement, batches and sequences. */
@NullMarked
package dev.remora.internal.op;

import org.jspecify.annotations.NullMarked;
