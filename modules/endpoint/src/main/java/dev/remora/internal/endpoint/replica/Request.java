package dev.remora.internal.endpoint.replica;

/**
 * A command that may be sent any number of times, and is applied once at most.
 *
 * @param id random
 * @param floor a count of writes that the table had before the request was first sent
 */
public record Request(long id, long floor, Command command) {}
