package dev.remora.internal.peer;

import dev.remora.RdmaManager;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Home;
import dev.remora.internal.value.NodeId;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** The way to one queue pair. Thread-safe. */
public final class Route {
  /** The channel for all that involves no inbox. An inbox's channel is its number. */
  public static final long MAIN = 0;

  /** The channel from a node to itself through its NIC, for the atomics that run there. */
  public static final long OWN_NIC = -1;

  /** The channel for copies within a node that involve a GPU. */
  public static final long OWN_GPUS = -2;

  /** The channels between other NICs than the two main ones lie from here downwards. */
  private static final long RAILS = -(1 << 16);

  /** Names a route. */
  public record Key(long incarnation, long channel) {}

  /** Asks the manager for the route's actor, because tasks wait for it. */
  public record Wanted(Route route) implements RdmaManager.Command {}

  /** Prepared only on a route to another NIC than the peer's main one. */
  final ReadBack readBack = new ReadBack();

  private final NodeId peer;
  private final Key key;
  private final Gate gate;
  private final Gate riders;
  private final ActorRef<Wanted> manager;

  /** Tasks stay here until the queue pair has started, so that no later one can overtake them. */
  private final List<QueuePair.Tasks> waiting = new ArrayList<>();

  private @Nullable ActorRef<Peer.Command> actor;
  private volatile @Nullable ActorRef<QueuePair.Command> entrance;
  private volatile @Nullable TransportException closedBecause;

  Route(NodeId peer, Key key, int backlog, ActorRef<Wanted> manager) {
    this.peer = peer;
    this.key = key;
    this.gate = new Gate(backlog);
    this.riders = new Gate(backlog);
    this.manager = manager;
  }

  /** The channel from one of the initiator's NICs to one of the target's. */
  public static long between(int initiatorNic, int targetNic) {
    return (initiatorNic | targetNic) == 0
        ? MAIN
        : RAILS - initiatorNic * (long) Home.MOST_NICS - targetNic;
  }

  public int initiatorNic() {
    return key.channel > RAILS
        ? 0
        : (int) ((RAILS - key.channel) / Home.MOST_NICS % Home.MOST_NICS);
  }

  public int targetNic() {
    return key.channel > RAILS ? 0 : (int) ((RAILS - key.channel) % Home.MOST_NICS);
  }

  public NodeId peer() {
    return peer;
  }

  public Key key() {
    return key;
  }

  public boolean leadsToInbox() {
    return key.channel > 0;
  }

  /** Each {@link Task} enters before it is sent, and leaves when it ends. */
  public Gate gate() {
    return gate;
  }

  /**
   * Counts the parts of batches that travel inside tasks, of which the gate sees only the tasks.
   */
  public Gate riders() {
    return riders;
  }

  /** The peer actor, once it has been started. For the manager alone. */
  public @Nullable ActorRef<Peer.Command> actor() {
    return actor;
  }

  public void setActor(ActorRef<Peer.Command> started) {
    actor = started;
  }

  public void send(QueuePair.Tasks tasks) {
    ActorRef<QueuePair.Command> queuePair = entrance;
    if (queuePair != null) {
      queuePair.tell(tasks);
    } else {
      sendOrKeep(tasks);
    }
  }

  private synchronized void sendOrKeep(QueuePair.Tasks tasks) {
    if (entrance != null) {
      send(tasks);
    } else {
      waiting.add(tasks);
      if (waiting.size() == 1) {
        manager.tell(new Wanted(this));
      }
    }
  }

  synchronized void leadTo(ActorRef<QueuePair.Command> queuePair) {
    takeWaiting().forEach(queuePair::tell);
    entrance = queuePair;
  }

  /** For a route that was closed before it got an actor. */
  public void refuseWaiting(TransportException why) {
    takeWaiting().forEach(tasks -> tasks.forEach(task -> task.refuse(why)));
  }

  private synchronized List<QueuePair.Tasks> takeWaiting() {
    List<QueuePair.Tasks> taken = List.copyOf(waiting);
    waiting.clear();
    return taken;
  }

  void close(TransportException reason) {
    closedBecause = reason;
    gate.close();
  }

  public @Nullable TransportException closedBecause() {
    return closedBecause;
  }
}
