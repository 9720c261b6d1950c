package dev.remora.internal.transport.queue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order in which transfers get their next chunk.
 *
 * <p>Transfers take turns, so that a long one does not hold up short ones. Only a few long ones
 * take part at a time: if all did, all would finish at the very end, and under overload none in
 * time.
 */
final class RoundRobin {
  private static final int LONG_AT_ONCE = 4;

  private final Deque<Transfer> ready = new ArrayDeque<>();
  private final Deque<Transfer> waitingLong = new ArrayDeque<>();
  private int admittedLong;

  boolean isEmpty() {
    return ready.isEmpty();
  }

  void add(Transfer transfer) {
    ready.add(transfer);
  }

  /**
   * Takes the next transfer, which the caller must then give to {@link #add} or {@link #finish}.
   *
   * @return null if that transfer has to wait for other long ones
   */
  @Nullable Transfer next(long chunkBytes) {
    Transfer transfer = ready.remove();
    if (transfer.isLong(chunkBytes) && !transfer.admitted) {
      if (admittedLong == LONG_AT_ONCE) {
        waitingLong.add(transfer);
        return null;
      }
      admit(transfer);
    }
    return transfer;
  }

  /** The transfer needs no more turns. */
  void finish(Transfer transfer) {
    if (transfer.admitted) {
      transfer.admitted = false;
      admittedLong--;
      if (!waitingLong.isEmpty()) {
        admit(waitingLong.element());
        ready.add(waitingLong.remove());
      }
    }
  }

  /** Drops the transfers that have their result. */
  void dropEnded() {
    waitingLong.removeIf(transfer -> transfer.ended);
    List<Transfer> leaving = ready.stream().filter(it -> it.ended && it.admitted).toList();
    ready.removeIf(transfer -> transfer.ended);
    leaving.forEach(this::finish);
  }

  private void admit(Transfer transfer) {
    transfer.admitted = true;
    admittedLong++;
  }
}
