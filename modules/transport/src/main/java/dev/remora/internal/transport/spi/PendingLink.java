package dev.remora.internal.transport.spi;

/** A link whose peer has not answered yet. Nothing can be posted. */
public interface PendingLink extends Pending<Link> {}
