package dev.remora.internal.op;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.peer.QueuePair;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * One run of a batch. Each queue pair gets its share in one message, and so posts it as one chain.
 */
final class Batch {
  private final RdmaOp op;
  private final Consumer<RdmaResult> onResult;
  private final RdmaResult[] results;

  /** The parts without a result, and one more until all have been started. */
  private final AtomicInteger open;

  Batch(RdmaOp op, Consumer<RdmaResult> onResult) {
    this.op = op;
    this.onResult = onResult;
    results = new RdmaResult[Parts.of(op).size()];
    open = new AtomicInteger(results.length + 1);
  }

  void start(Router router, long deadlineNanos) {
    List<RdmaOp> parts = Parts.of(op);
    Map<Route, List<Task>> shares = new HashMap<>();
    for (int i = 0; i < results.length; i++) {
      int index = i;
      Task task =
          router.startPart(
              parts.get(i),
              deadlineNanos,
              result -> {
                results[index] = result;
                countDown();
              });
      if (task != null) {
        shares.computeIfAbsent(task.route(), _ -> new ArrayList<>()).add(task);
      }
    }
    shares.forEach((route, tasks) -> route.send(new QueuePair.Many(tasks)));
    countDown();
  }

  private void countDown() {
    if (open.decrementAndGet() == 0) {
      onResult.accept(Parts.sum(op, results));
    }
  }
}
