/** The actor that times round trips, for Remora and for the baselines that are actors. */
@NullMarked
package dev.remora.internal.benchmarks.drive;

import org.jspecify.annotations.NullMarked;
