package dev.remora.internal.model;

/** The content of an {@code RdmaTicket}. */
public record Ticket(NodeId issuer, long number, long tag) {}
