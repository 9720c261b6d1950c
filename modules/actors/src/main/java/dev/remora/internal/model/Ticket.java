package dev.remora.internal.model;

/** The inside of an {@code RdmaTicket}. */
public record Ticket(NodeId issuer, long number, long tag) {}
