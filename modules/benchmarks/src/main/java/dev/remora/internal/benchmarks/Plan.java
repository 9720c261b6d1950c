package dev.remora.internal.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * What to measure.
 *
 * @param transport a value of {@code remora.transport}
 * @param cases gives the cases for the transport that is taken
 */
public record Plan(
    String transport,
    Function<String, List<Case>> cases,
    int rounds,
    Duration roundTime,
    boolean withBaselines) {}
