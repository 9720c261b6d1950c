package dev.remora.internal.benchmarks.app;

import org.HdrHistogram.Histogram;

/**
 * What the senders did in a round.
 *
 * @param latencies from a message to its echo, in nanoseconds; empty for messages one way
 */
public record Tally(long sent, long replies, long nanos, Histogram latencies) {}
