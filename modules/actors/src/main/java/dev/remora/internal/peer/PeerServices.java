package dev.remora.internal.peer;

import dev.remora.RdmaEvent;
import dev.remora.internal.device.Devices;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.wire.Messenger;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * What every {@link Peer} of a node is given. All of it is immutable or thread-safe.
 *
 * @param manager the parent of the peer actors
 */
public record PeerServices(
    Node node,
    Devices devices,
    Messenger messenger,
    CallMessenger calls,
    Destinations inboxes,
    Consumer<RdmaEvent> events,
    ConnectionMeters meters,
    ActorRef<Peers.Command> manager) {

  PeerServices withMessenger(Messenger other) {
    return new PeerServices(node, devices, other, calls, inboxes, events, meters, manager);
  }

  /** Finds this node's open inboxes. */
  @FunctionalInterface
  public interface Destinations {
    @Nullable Destination find(NodeId sender, long inbox);
  }
}
