package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.metrics.OperationMeters;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.CallDepth;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Runner;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The way in for the operations that are submitted on this node, which are counted here.
 * Thread-safe.
 */
public final class Submissions implements Runner {
  private final Clock clock;
  private final DirectOps direct;
  private final Runner queued;
  private final BooleanSupplier allowsDirect;
  private final @Nullable OperationMeters meters;

  /**
   * {@code queued} leads to {@code router}, perhaps by way of a test's rules; while {@code
   * allowsDirect} is false, every operation takes that way. {@code meters} is null if metrics are
   * off.
   */
  public Submissions(
      Clock clock,
      Router router,
      Runner queued,
      BooleanSupplier allowsDirect,
      @Nullable OperationMeters meters) {
    this.clock = clock;
    this.direct = router.direct();
    this.queued = queued;
    this.allowsDirect = allowsDirect;
    this.meters = meters;
  }

  /**
   * Runs a small operation on the calling thread. Returns null, with nothing begun, if it must be
   * queued.
   *
   * @param forFuture whether the caller may start its next operation from the result, on the same
   *     stack
   */
  public @Nullable RdmaResult tryDirect(RdmaOp op, boolean forFuture) {
    TransferPath.Direct access = direct.accessFor(actionOf(op));
    if (access == null
        || !allowsDirect.getAsBoolean()
        || (forFuture && !CallDepth.allowsCompletedFuture())) {
      return null;
    }
    if (meters == null) {
      return direct.run(op, access);
    }
    OperationMeters.OfKind kind = meters.kindOf(op);
    long startNanos = kind.startTimer();
    RdmaResult result = direct.run(op, access);
    if (result != null) {
      kind.count(result, startNanos);
    }
    return result;
  }

  /** Queues an operation whose time counts from now. */
  public void run(RdmaOp op, Consumer<RdmaResult> onResult) {
    run(op, clock.nanoTime(), onResult);
  }

  @Override
  public void run(RdmaOp op, long nowNanos, Consumer<RdmaResult> onResult) {
    queued.run(op, nowNanos, meters == null ? onResult : meters.begin(op, nowNanos, onResult));
  }
}
