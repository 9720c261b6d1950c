package dev.remora.internal.submit;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.poller.TransferPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one batch. Each path gets all its transfers at once, and so posts them as one chain. Other
 * nodes get their parts in as few messages as remoting's frames allow.
 */
final class Batch {
  private final Router router;
  private final RdmaOp op;
  private final long deadlineNanos;
  private final Consumer<RdmaResult> onResult;
  private final RdmaResult[] results;
  private final Map<TransferPath, List<OpTransfer>> shares = new HashMap<>();
  private final Map<Bundle.Key, Bundle> bundles = new HashMap<>();

  /** The parts without a result, and one more until all have been started. */
  private final AtomicInteger open;

  Batch(Router router, RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    this.router = router;
    this.deadlineNanos = deadlineNanos;
    this.op = op;
    this.onResult = onResult;
    results = new RdmaResult[Parts.opsOf(op).size()];
    open = new AtomicInteger(results.length + 1);
  }

  void start() {
    List<RdmaOp> parts = Parts.opsOf(op);
    for (int next = 0; next < results.length; ) {
      MoveRun run = MoveRun.at(parts, next);
      int end = next + (run == null ? 1 : run.size());
      if (run == null || !tryStart(run)) {
        for (int i = next; i < end; i++) {
          start(parts.get(i), recorder(i));
        }
      }
      next = end;
    }
    shares.forEach(TransferPath::addAll);
    shares.clear();
    bundles.values().forEach(bundle -> bundle.forward(router, false, deadlineNanos));
    countDown(1);
  }

  /** Returns false, having started nothing, if the run's parts must go one by one. */
  private boolean tryStart(MoveRun run) {
    Consumer<RdmaResult> recorder =
        result -> {
          run.spread(result, results);
          countDown(run.size());
        };
    OpTransfer transfer = router.transfers().ofRun(run, deadlineNanos, recorder);
    add(transfer);
    return transfer != null || router.tryForward(run, deadlineNanos, recorder);
  }

  private void start(RdmaOp part, Consumer<RdmaResult> recorder) {
    Bundle.Key key = Bundle.Key.of(part, router.placement());
    if (key == null || !tryBundle(key, part, recorder)) {
      add(router.startPart(part, deadlineNanos, recorder));
    }
  }

  private boolean tryBundle(Bundle.Key key, RdmaOp part, Consumer<RdmaResult> recorder) {
    Bundle current = bundles.get(key);
    if (current != null) {
      if (current.tryAdd(part, recorder)) {
        return true;
      }
      current.forward(router, false, deadlineNanos);
    }
    Bundle next = new Bundle(router.placement().node());
    bundles.put(key, next);
    return next.tryAdd(part, recorder);
  }

  private Consumer<RdmaResult> recorder(int index) {
    return result -> {
      results[index] = result;
      countDown(1);
    };
  }

  private void add(@Nullable OpTransfer transfer) {
    if (transfer != null) {
      shares.computeIfAbsent(transfer.path, _ -> new ArrayList<>()).add(transfer);
    }
  }

  private void countDown(int parts) {
    if (open.addAndGet(-parts) == 0) {
      onResult.accept(Parts.sum(op, results));
    }
  }
}
