package dev.remora.internal.broadcast;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaEvent;
import dev.remora.RdmaResult;
import dev.remora.internal.config.Settings;
import dev.remora.internal.memory.Loan;
import dev.remora.internal.metrics.BroadcastMeters;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A node, as its broadcasts see it. Every action that is given to it runs later, inside their
 * actor.
 */
interface Site {
  /**
   * Timers fire this often. Silence is counted in ticks, so that a pause of this node is not blamed
   * on a peer.
   */
  Duration TICK = Duration.ofMillis(100);

  /** A block in scratch memory. It must be stored or discarded. */
  interface Block {
    int checksum();

    /** The result of the get that has brought it. */
    RdmaResult.Completed origin();

    void store(RdmaBuffer target, Consumer<RdmaResult> onResult);

    void discard();
  }

  /** The settings, in ticks. */
  record Ticks(int patience, int connect, int stall) {
    static Ticks of(Settings settings) {
      return new Ticks(
          in(settings.broadcast().patience()),
          in(settings.connectTimeout()),
          in(settings.broadcast().stallTimeout()));
    }

    private static int in(Duration duration) {
      return Math.clamp(Math.ceilDiv(duration.toNanos(), TICK.toNanos()), 1, Integer.MAX_VALUE / 4);
    }
  }

  NodeId self();

  /** The same for nodes that share memory, and else different. */
  long host();

  Ticks ticks();

  BroadcastMeters meters();

  /** Its numbers cannot be guessed. */
  RandomGenerator random();

  long nanoTime();

  void after(Duration delay, Runnable action);

  /** To this node too. */
  void send(NodeId to, BroadcastMessage message);

  /** The other members of the cluster, if there is one. */
  List<NodeId> members();

  /** Returns why a node cannot be contacted, or null if it can. */
  @Nullable TransportException whyGone(NodeId node);

  void publish(RdmaEvent event);

  /** Where a buffer of this node is in its address space. Throws if the handle is stale. */
  long addressOf(RdmaBuffer own);

  /** Lets other nodes read a buffer of this node. The loan's stage completes inside the actor. */
  void lend(
      RdmaBuffer own,
      boolean isTarget,
      Consumer<Loan> onLoan,
      Consumer<TransportException> onFailure);

  /** Gets a range of any node into scratch memory. */
  void get(RdmaBuffer range, Consumer<Block> onBlock, Consumer<TransportException> onFailure);
}
