package dev.remora.internal.verbs;

import dev.remora.internal.transport.PassiveEnd;
import java.util.Set;

/**
 * The queue pair that serves one peer's reads, writes and atomics. The NIC does all of its work.
 */
final class VerbsPassiveEnd implements PassiveEnd {
  private final Set<Runnable> unfinished;
  private final Runnable closer = this::tryRelease;
  private final CompletionQueue completions;
  private final QueuePair queuePair;
  private final Endpoint own;

  /** Keeps a way to release it in {@code unfinished}, until it is released. */
  VerbsPassiveEnd(Nic nic, Endpoint peer, Set<Runnable> unfinished) {
    this.unfinished = unfinished;
    try (var undo = new Undo()) {
      completions = undo.add(new CompletionQueue(nic.context(), 1, null));
      queuePair =
          undo.add(QueuePair.create(nic.domain(), completions, null, QueuePair.Shape.LEAST));
      var unconnected = new UnconnectedQueuePair(queuePair, nic, nic.peerAccess());
      unconnected.connect(peer);
      own = undo.keepFor(unconnected.endpoint());
    }
    unfinished.add(closer);
  }

  @Override
  public byte[] answer() {
    return own.toBytes();
  }

  @Override
  public String state() {
    return unfinished.contains(closer) ? queuePair.state() : "ERR";
  }

  @Override
  public boolean tryRelease() {
    if (unfinished.remove(closer)) {
      queuePair.halt();
      queuePair.close();
      completions.close();
    }
    return true;
  }
}
