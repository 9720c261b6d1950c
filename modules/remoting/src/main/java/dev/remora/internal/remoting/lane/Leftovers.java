package dev.remora.internal.remoting.lane;

import java.util.List;

/**
 * What a lane that has ended still held.
 *
 * @param acknowledged how many messages the peer is known to have delivered
 * @param uncertain the messages that follow those, in order, and that may have been delivered too
 * @param unwritten the entries that cannot have arrived
 */
public record Leftovers(
    long session, long acknowledged, List<Outgoing> uncertain, List<Entry> unwritten) {}
