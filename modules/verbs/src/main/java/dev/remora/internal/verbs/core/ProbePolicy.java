package dev.remora.internal.verbs.core;

import java.time.Duration;

/**
 * How a {@link Dial} tests its path.
 *
 * @param delay the wait between reaching RTS and the probe
 * @param timeout how long the probe may take
 * @param advice appended to the message of a failure
 */
public record ProbePolicy(Duration delay, Duration timeout, String advice) {}
