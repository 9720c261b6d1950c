package dev.remora.internal.benchmarks;

import dev.remora.Rdma;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The actor of one round. It sends the manager a message for each operation, keeps a window of them
 * in flight until the time is up, and stops with the last result.
 */
final class Driver {
  static final String DISPATCHER = "remora.dispatcher";

  /** From the first message to the last result. */
  record Round(long operations, long bytes, long nanos) {
    double bytesPerSecond() {
      return 1e9 * bytes / nanos;
    }
  }

  private final ActorRef<RdmaManager.Command> manager;
  private final ActorRef<RdmaResult> self;
  private final RdmaOp op;
  private final long roundNanos;
  private final CompletableFuture<Round> outcome;
  private final long startNanos = System.nanoTime();
  private long sent;
  private long completed;
  private long bytes;

  private Driver(
      ActorContext<RdmaResult> context, RdmaOp op, Plan plan, CompletableFuture<Round> outcome) {
    this.manager = Rdma.get(context.getSystem()).manager();
    this.self = context.getSelf();
    this.op = op;
    this.roundNanos = plan.roundTime().toNanos();
    this.outcome = outcome;
  }

  static CompletionStage<Round> run(ActorSystem<?> system, RdmaOp op, Plan plan) {
    var outcome = new CompletableFuture<Round>();
    Behavior<RdmaResult> behavior =
        Behaviors.setup(context -> new Driver(context, op, plan, outcome).start(plan.window()));
    system.systemActorOf(
        behavior, "driver-" + UUID.randomUUID(), DispatcherSelector.fromConfig(DISPATCHER));
    return outcome;
  }

  private Behavior<RdmaResult> start(int window) {
    while (sent < window) {
      send();
    }
    return Behaviors.receiveMessage(this::onResult);
  }

  private Behavior<RdmaResult> onResult(RdmaResult result) {
    switch (result) {
      case RdmaResult.Completed done -> bytes += done.bytes();
      case RdmaResult.Failed failed ->
          outcome.completeExceptionally(new RunFailure(failed.reason() + ": " + failed.message()));
    }
    completed++;
    long nanos = System.nanoTime() - startNanos;
    if (nanos < roundNanos && !outcome.isDone()) {
      send();
    }
    if (completed < sent) {
      return Behaviors.same();
    }
    outcome.complete(new Round(completed, bytes, nanos));
    return Behaviors.stopped();
  }

  private void send() {
    sent++;
    manager.tell(RdmaManager.run(op, self));
  }
}
