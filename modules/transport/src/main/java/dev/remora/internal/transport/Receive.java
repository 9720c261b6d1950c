package dev.remora.internal.transport;

/**
 * Memory for one message. Its grant is held until it has been delivered or dropped.
 *
 * @param slot whether it is one of the inbox's own, and not a buffer that the user posted
 */
public record Receive(Grant grant, long offset, boolean slot) {}
