/** The actor and the loop that keep operations in flight, and time them. */
@NullMarked
package dev.remora.internal.benchmarks.drive;

import org.jspecify.annotations.NullMarked;
