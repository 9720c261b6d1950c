package dev.remora.internal.submit;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one sequence, in stretches. Consecutive steps for one path or one other node are handed over
 * together, and any other step is a stretch of its own. The thread that ends a stretch starts the
 * next.
 */
final class Sequence {
  /**
   * Bounded, because a stretch pins all its grants at the start and a failure visits every step.
   */
  private static final int LONGEST_STRETCH = 64;

  private final Router router;
  private final RdmaOp op;
  private final List<RdmaOp> steps;
  private final long deadlineNanos;
  private final Consumer<RdmaResult> onResult;
  private final RdmaResult[] results;

  /** The stretch's steps without a result, and one more while it is being started. */
  private final AtomicInteger open = new AtomicInteger();

  private List<OpTransfer> stretch = List.of();

  /** The first step that is not known to have completed, and the end of the stretch. */
  private int next;

  private int end;

  Sequence(Router router, RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    this.router = router;
    this.op = op;
    this.deadlineNanos = deadlineNanos;
    this.onResult = onResult;
    steps = Parts.opsOf(op);
    results = new RdmaResult[steps.size()];
  }

  /** A loop and not a recursion, because any number of steps may end at once. */
  void advance() {
    do {
      if (checkStretch()) {
        onResult.accept(Parts.sum(op, results));
        return;
      }
      startStretch();
    } while (open.decrementAndGet() == 0);
  }

  /** True if the sequence has ended. */
  private boolean checkStretch() {
    // A step after a completed one is skipped only if that one was an atomic left to its owner.
    for (int first = next; next < end && !wasSkipped(next - first); next++) {
      if (results[next] instanceof RdmaResult.Failed failed) {
        for (int later = next + 1; later < results.length; later++) {
          // A bundle's runner numbers the steps from the start of the bundle.
          if (later >= end
              || wasSkipped(later - first)
              || (stretch.isEmpty() && !Failures.touched(results[later]))) {
            results[later] =
                Failures.of(
                    steps.get(later),
                    Failures.faultOf(failed),
                    false,
                    "it did not run, because step " + next + " failed");
          }
        }
        return true;
      }
    }
    return next == results.length;
  }

  private boolean wasSkipped(int inStretch) {
    return inStretch < stretch.size() && stretch.get(inStretch).wasSkipped();
  }

  private void startStretch() {
    stretch = prepareStretch();
    Bundle bundle = stretch.isEmpty() ? prepareBundle() : null;
    end = next + (bundle != null ? bundle.size() : Math.max(1, stretch.size()));
    open.set(end - next + 1);
    if (bundle != null) {
      bundle.forward(router, true, deadlineNanos);
    } else if (stretch.isEmpty()) {
      OpTransfer transfer = router.startPart(steps.get(next), deadlineNanos, recorder(next));
      if (transfer != null) {
        transfer.path.add(transfer);
      }
    } else {
      stretch.getFirst().path.addAll(stretch);
    }
  }

  /** Null unless one other node runs the next few steps. */
  private @Nullable Bundle prepareBundle() {
    Placement placement = router.placement();
    Bundle.Key key = Bundle.Key.of(steps.get(next), placement);
    if (key == null) {
      return null;
    }
    Bundle bundle = new Bundle(placement.node());
    for (int step = next; step < results.length; step++) {
      RdmaOp candidate = steps.get(step);
      if (!key.equals(Bundle.Key.of(candidate, placement))
          || !bundle.tryAdd(candidate, recorder(step))) {
        break;
      }
    }
    return bundle.size() > 1 ? bundle : null;
  }

  private List<OpTransfer> prepareStretch() {
    List<OpTransfer> transfers = new ArrayList<>();
    for (int step = next; step < results.length && transfers.size() < LONGEST_STRETCH; step++) {
      OpTransfer transfer =
          router
              .transfers()
              .ofStep(
                  steps.get(step),
                  transfers.isEmpty() ? null : transfers.getLast(),
                  deadlineNanos,
                  recorder(step));
      if (transfer == null) {
        break;
      }

      transfers.add(transfer);
    }
    return transfers;
  }

  private Consumer<RdmaResult> recorder(int step) {
    return result -> {
      results[step] = result;
      if (open.decrementAndGet() == 0) {
        advance();
      }
    };
  }
}
