package dev.remora.internal.broadcast;

import dev.remora.RdmaEvent;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.metrics.BroadcastMeters;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.wire.Messenger;
import java.util.function.Consumer;

/**
 * What the {@link Broadcasts} actor is given.
 *
 * @param host the same for nodes that share memory; zero if this one shares none
 * @param gets runs the get of each block, where a test's rules see it
 * @param stores runs the copy of each block into its target
 */
public record BroadcastServices(
    PooledMemory memory,
    long host,
    Runner gets,
    Runner stores,
    Messenger messenger,
    ClusterView cluster,
    DepartedNodes departed,
    Consumer<RdmaEvent> events,
    BroadcastMeters meters) {}
