package dev.remora.internal.testkit;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.transport.base.Fault;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Catches operations on their way into a node. Each rule catches one operation, and the oldest rule
 * is tried first. Thread-safe.
 */
public final class Rules {
  private static final Logger LOG = LoggerFactory.getLogger(Rules.class);

  /** What becomes of the operation that a rule has caught. */
  @FunctionalInterface
  private interface Effect {
    void apply(RdmaOp op, long startNanos, Consumer<RdmaResult> onResult, Runner real);
  }

  private record Rule(Predicate<RdmaOp> which, Effect effect, CompletableFuture<RdmaOp> caught) {}

  private final Queue<Rule> waiting = new ConcurrentLinkedQueue<>();
  private final Set<Runnable> delayed = ConcurrentHashMap.newKeySet();

  public CompletionStage<RdmaOp> failNext(
      Predicate<RdmaOp> which, RdmaResult.Reason reason, RdmaResult.Outcome outcome) {
    Fault fault = Fault.valueOf(reason.name());
    String why = "the test said failNext";
    return add(
        which,
        switch (outcome) {
          case NOT_APPLIED ->
              (op, _, onResult, _) -> onResult.accept(Failures.of(op, fault, false, why));
          case UNKNOWN ->
              (op, start, onResult, real) ->
                  real.run(op, start, _ -> onResult.accept(Failures.of(op, fault, true, why)));
        });
  }

  /** {@code end} is called when the operation is caught. */
  public CompletionStage<RdmaOp> delayNext(
      Predicate<RdmaOp> which, Supplier<CompletionStage<?>> end) {
    return add(
        which,
        (op, start, onResult, real) -> {
          var over = new CompletableFuture<Done>();
          Runnable goOn = () -> over.complete(Done.done());
          delayed.add(goOn);
          end.get().whenComplete((_, _) -> goOn.run());
          var _ =
              over.orTimeout(op.timeout().toNanos(), TimeUnit.NANOSECONDS)
                  .whenComplete(
                      (_, late) -> {
                        delayed.remove(goOn);
                        if (late == null) {
                          real.run(op, start, onResult);
                        } else {
                          onResult.accept(
                              Failures.of(
                                  op,
                                  Fault.TIMEOUT,
                                  false,
                                  "its time ran out while the test delayed it"));
                        }
                      });
        });
  }

  /** Drops the rules that have caught nothing, and lets the delayed operations go on. */
  public void clear() {
    for (Rule rule = waiting.poll(); rule != null; rule = waiting.poll()) {
      rule.caught.completeExceptionally(
          new CancellationException("no operation matched before heal()"));
    }
    delayed.forEach(Runnable::run);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  Runner around(Runner real) {
    return (op, start, onResult) -> {
      Rule rule = take(op);
      if (rule == null) {
        real.run(op, start, onResult);
      } else {
        rule.effect.apply(op, start, onResult, real);
        // This may be a polling thread, which the test's continuation must not block.
        var _ = rule.caught.completeAsync(() -> op);
      }
    };
  }

  private CompletionStage<RdmaOp> add(Predicate<RdmaOp> which, Effect effect) {
    var rule = new Rule(requireNonNull(which, "which"), effect, new CompletableFuture<>());
    waiting.add(rule);
    return rule.caught.minimalCompletionStage();
  }

  private @Nullable Rule take(RdmaOp op) {
    for (Rule rule : List.copyOf(waiting)) {
      try {
        if (rule.which.test(op) && waiting.remove(rule)) {
          return rule;
        }
      } catch (RuntimeException | AssertionError e) {
        LOG.error("A test's predicate has thrown, so its rule is dropped", e);
        waiting.remove(rule);
        rule.caught.completeExceptionally(e);
      }
    }
    return null;
  }
}
