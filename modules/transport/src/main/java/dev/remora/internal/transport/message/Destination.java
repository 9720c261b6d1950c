package dev.remora.internal.transport.message;

/** An inbox, as one sender's {@link Intake} sees it. */
public record Destination(ReceiveQueue receives, Arrivals arrivals) {}
