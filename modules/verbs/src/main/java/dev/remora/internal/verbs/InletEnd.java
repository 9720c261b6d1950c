package dev.remora.internal.verbs;

import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The queue pair on which one sender's messages to an inbox arrive. It belongs to the inlet. */
final class InletEnd implements PassiveEnd {
  /**
   * How long a halted queue pair gets to flush the receive that it was filling, if no event says
   * that it has. Soft-RoCE on Linux 6.1 raises none, and the device's owner, who reads them, may be
   * busy.
   */
  private static final long FLUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final QueuePair queuePair;
  private final Arrivals arrivals;
  private final AsyncEvents events;
  private final Predicate<InletEnd> release;
  private byte[] answer = {};
  private Consumer<String> onBreak = _ -> {};
  private volatile boolean flushed;
  private boolean halted;
  private long haltedAt;

  InletEnd(
      QueuePair queuePair, Arrivals arrivals, AsyncEvents events, Predicate<InletEnd> release) {
    this.queuePair = queuePair;
    this.arrivals = arrivals;
    this.events = events;
    this.release = release;
    // The one event that listeners get of a queue pair is IBV_EVENT_QP_LAST_WQE_REACHED.
    events.listen(queuePair.address(), _ -> flushed = true);
  }

  QueuePair queuePair() {
    return queuePair;
  }

  Arrivals arrivals() {
    return arrivals;
  }

  void connect(Nic nic, Endpoint peer, int maxBytes) {
    var unconnected = new UnconnectedQueuePair(queuePair, nic, nic.peerAccess());
    unconnected.connect(peer);
    answer = new InboxAnswer(unconnected.endpoint(), maxBytes).toBytes();
  }

  @Override
  public byte[] answer() {
    return answer.clone();
  }

  @Override
  public String state() {
    return halted ? "ERR" : queuePair.state();
  }

  @Override
  public void onBreak(Consumer<String> listener) {
    onBreak = listener;
  }

  void tellOfBreak(String why) {
    onBreak.accept(why);
  }

  @Override
  public boolean tryRelease() {
    return queuePair.isClosed() || release.test(this);
  }

  /** Releases an end that never got connected, and so has nothing to flush. */
  void abandon() {
    flushed = true;
    tryRelease();
  }

  void halt() {
    if (!halted) {
      halted = true;
      queuePair.halt();
      haltedAt = System.nanoTime();
    }
  }

  /** Whether, since the halt, each receive that it took has reached the completion queue. */
  boolean isFlushed() {
    return flushed || System.nanoTime() - haltedAt >= FLUSH_NANOS;
  }

  /** Discards, on most NICs, its completions that have not been polled. */
  void destroy() {
    events.forget(queuePair.address());
    queuePair.close();
  }
}
