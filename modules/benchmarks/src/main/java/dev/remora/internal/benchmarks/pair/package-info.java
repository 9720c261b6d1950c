/** A cluster of this JVM and a second one, for the benchmark and the demo. */
@NullMarked
package dev.remora.internal.benchmarks.pair;

import org.jspecify.annotations.NullMarked;
