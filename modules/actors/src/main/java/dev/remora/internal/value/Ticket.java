package dev.remora.internal.value;

/** The inside of an {@code RdmaTicket}. */
public record Ticket(NodeId issuer, long number, long tag) {}
