/** Moves GPU memory through windows of host memory. */
@NullMarked
package dev.remora.internal.staging;

import org.jspecify.annotations.NullMarked;
