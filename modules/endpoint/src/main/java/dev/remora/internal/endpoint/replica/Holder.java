package dev.remora.internal.endpoint.replica;

/** A node that has a value's bytes, and the number that it knows them by. */
public record Holder(NodeKey node, long copy) {}
