package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;

import dev.remora.internal.verbs.core.Health;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import java.util.function.Function;

/**
 * The native objects of one {@link RcLink}.
 *
 * @param results a word for each request in the queue, where an atomic gets its previous value
 * @param writer gives the way into the send queue, once that is connected
 */
public record LinkQueues(
    QueuePair queuePair,
    SendCompletions completions,
    MemoryRegion results,
    Health.Uptime uptime,
    Function<ConnectedQueuePair, RequestWriter> writer) {

  /** Makes the queues of links. */
  @FunctionalInterface
  public interface Factory {
    /** Leaves it to {@code undo} to free them if the caller then fails. */
    LinkQueues create(int poller, Undo undo);
  }

  public static LinkQueues of(
      Nic nic,
      QueuePair queuePair,
      SendCompletions completions,
      Function<ConnectedQueuePair, RequestWriter> writer,
      Undo undo) {
    long bytes = (long) Long.BYTES * queuePair.shape().depth();
    MemoryRegion results =
        undo.add(MemoryRegion.allocate(nic.domain(), bytes, IBV_ACCESS_LOCAL_WRITE));
    return new LinkQueues(queuePair, completions, results, nic.health().uptime(), writer);
  }

  /** Once this returns, the NIC touches no memory for the link. */
  void close() {
    queuePair.close();
    results.close();
    completions.close();
  }
}
