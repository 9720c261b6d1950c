package dev.remora.internal.transport.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The transfers that have no result yet, linked through themselves so that removal is O(1). */
final class TransferList {
  private @Nullable Transfer oldest;
  private @Nullable Transfer newest;
  private int size;

  int size() {
    return size;
  }

  void add(Transfer transfer) {
    transfer.older = newest;
    if (newest == null) {
      oldest = transfer;
    } else {
      newest.newer = transfer;
    }
    newest = transfer;
    size++;
  }

  void remove(Transfer transfer) {
    if (transfer.older == null) {
      oldest = transfer.newer;
    } else {
      transfer.older.newer = transfer.newer;
    }
    if (transfer.newer == null) {
      newest = transfer.older;
    } else {
      transfer.newer.older = transfer.older;
    }
    transfer.older = null;
    transfer.newer = null;
    size--;
  }

  /** Visits the oldest first. The action may remove any transfer, which is then left out. */
  void forEach(Consumer<Transfer> action) {
    List<Transfer> all = new ArrayList<>(size);
    for (Transfer transfer = oldest; transfer != null; transfer = transfer.newer) {
      all.add(transfer);
    }
    for (Transfer transfer : all) {
      if (!transfer.ended) {
        action.accept(transfer);
      }
    }
  }
}
