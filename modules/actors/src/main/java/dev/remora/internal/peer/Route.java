package dev.remora.internal.peer;

import dev.remora.internal.runtime.Gate;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.value.NodeId;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** The way to the queue pair for one node. Thread-safe. */
public final class Route {
  private final NodeId peer;
  private final Gate gate;
  private @Nullable ActorRef<Peer.Command> actor;
  private volatile ActorRef<Task> entrance;
  private volatile @Nullable TransportException closedBecause;

  /** Tasks go to {@code manager} until the queue-pair actor has started. */
  public Route(NodeId peer, int backlog, ActorRef<Task> manager) {
    this.peer = peer;
    this.gate = new Gate(backlog);
    this.entrance = manager;
  }

  public NodeId peer() {
    return peer;
  }

  /** Each {@link Task} enters before it is sent, and leaves when it ends. */
  public Gate gate() {
    return gate;
  }

  /** The peer actor, once it has been started. For the manager alone. */
  public @Nullable ActorRef<Peer.Command> actor() {
    return actor;
  }

  public void setActor(ActorRef<Peer.Command> started) {
    actor = started;
  }

  public void send(Task task) {
    entrance.tell(task);
  }

  void leadTo(ActorRef<Task> queuePair) {
    entrance = queuePair;
  }

  public void close(TransportException reason) {
    closedBecause = reason;
    gate.close();
  }

  public @Nullable TransportException closedBecause() {
    return closedBecause;
  }
}
