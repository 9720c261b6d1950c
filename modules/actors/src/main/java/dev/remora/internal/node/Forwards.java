package dev.remora.internal.node;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Has other nodes run the operations that only they can, and keeps their deadlines here.
 *
 * <p>Each is sent once, so none is applied twice. Only a window of them is out to a node at a time,
 * because remoting drops what overflows its queues, the user's own messages too.
 */
final class Forwards extends Actor<Forwards.Command> {
  private static final int WINDOW = 512;
  private static final long LONGEST_TIMER_NANOS = TimeUnit.HOURS.toNanos(1);

  sealed interface Command extends RdmaManager.Command {}

  /** The operation has entered the gate. */
  record Forward(NodeId runner, RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult)
      implements Command {}

  record Answered(NodeId runner, Wire.Ran ran) implements Command {}

  /** A node is gone, so it will answer nothing. */
  record Abandon(long incarnation, TransportException why) implements Command {}

  /** Fails everything. The gate must be closed. */
  record Close() implements Command {}

  private static final class Pending {
    final long id;
    final Forward forward;
    @Nullable Cancellable timer;

    Pending(long id, Forward forward) {
      this.id = id;
      this.forward = forward;
    }
  }

  private static final class Runner {
    final LinkedHashMap<Long, Pending> waiting = new LinkedHashMap<>();
    final Map<Long, Pending> sent = new HashMap<>();
  }

  private final Node node;
  private final Gate gate;
  private final Departed departed;
  private final Map<Long, Runner> runners = new HashMap<>();
  private long lastId;

  private Forwards(ActorContext<Command> context, Node node, Gate gate, Departed departed) {
    super(context);
    this.node = node;
    this.gate = gate;
    this.departed = departed;
  }

  static Behavior<Command> create(Node node, Gate gate, Departed departed) {
    return Behaviors.setup(context -> new Forwards(context, node, gate, departed));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Forward forward -> onForward(forward);
      case Answered(NodeId runner, Wire.Ran ran) -> end(runner, ran.id(), _ -> ran.result());
      case Abandon(long incarnation, var why) -> abandon(incarnation, why);
      case Close _ -> abandonAll(node.shutDown());
    }
  }

  private void onForward(Forward forward) {
    var gone = gate.isClosed() ? node.shutDown() : departed.whyGone(forward.runner);
    if (gone != null) {
      gate.leave();
      forward.onResult.accept(Failures.refused(forward.op, gone));
      return;
    }
    Runner runner = runners.computeIfAbsent(forward.runner.incarnation(), _ -> new Runner());
    Pending pending = new Pending(++lastId, forward);
    runner.waiting.put(pending.id, pending);
    keepDeadline(pending);
    fillWindow(runner);
  }

  /** The runner knows better how an operation ended, so it gets time to say so. */
  private void keepDeadline(Pending pending) {
    Forward forward = pending.forward;
    long grace = 2 * node.settings().timeoutGrace().toNanos();
    long left = forward.deadlineNanos + grace - System.nanoTime();
    if (left > 0) {
      Duration delay = Duration.ofNanos(Math.min(left, LONGEST_TIMER_NANOS));
      pending.timer = mailbox.after(delay, () -> keepDeadline(pending));
    } else {
      String detail = "its time ran out with no result from " + forward.runner + ", which runs it";
      end(forward.runner, pending.id, sent -> Failures.of(forward.op, Fault.TIMEOUT, sent, detail));
    }
  }

  private void fillWindow(Runner runner) {
    while (runner.sent.size() < WINDOW && !runner.waiting.isEmpty()) {
      Pending pending = requireNonNull(runner.waiting.pollFirstEntry()).getValue();
      Forward forward = pending.forward;
      long left = forward.deadlineNanos - System.nanoTime();
      if (left > 0) {
        runner.sent.put(pending.id, pending);
        RdmaOp op = forward.op.withTimeout(Duration.ofNanos(left));
        node.courier().send(forward.runner, new Wire.Run(pending.id, op));
      } else {
        finish(pending, Failures.of(forward.op, Fault.TIMEOUT, false, "its time ran out"));
      }
    }
  }

  /** Ends an operation, unless it has ended. {@code result} learns whether it had been sent. */
  private void end(NodeId runnerId, long id, Function<Boolean, RdmaResult> result) {
    Runner runner = runners.get(runnerId.incarnation());
    if (runner == null) {
      return;
    }
    boolean sent = runner.sent.containsKey(id);
    Pending pending = (sent ? runner.sent : runner.waiting).remove(id);
    if (pending != null) {
      finish(pending, result.apply(sent));
      fillWindow(runner);
      if (runner.sent.isEmpty()) {
        runners.remove(runnerId.incarnation());
      }
    }
  }

  private void abandonAll(TransportException why) {
    List.copyOf(runners.keySet()).forEach(incarnation -> abandon(incarnation, why));
  }

  private void abandon(long incarnation, TransportException why) {
    Runner runner = runners.remove(incarnation);
    if (runner != null) {
      for (Pending pending : runner.sent.values()) {
        finish(pending, Failures.of(pending.forward.op, why.fault(), true, why.getMessage()));
      }
      for (Pending pending : runner.waiting.values()) {
        finish(pending, Failures.refused(pending.forward.op, why));
      }
    }
  }

  private void finish(Pending pending, RdmaResult result) {
    if (pending.timer != null) {
      pending.timer.cancel();
    }
    gate.leave();
    pending.forward.onResult.accept(result);
  }

  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    abandonAll(failure);
  }

  @Override
  protected void onStop() {
    abandonAll(node.shutDown());
  }
}
