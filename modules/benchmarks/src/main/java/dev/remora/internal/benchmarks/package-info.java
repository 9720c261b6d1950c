/** Measures Remora between two JVMs through its public API, each figure beside a baseline. */
@NullMarked
package dev.remora.internal.benchmarks;

import org.jspecify.annotations.NullMarked;
