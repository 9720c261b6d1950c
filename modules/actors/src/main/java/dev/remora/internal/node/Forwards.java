package dev.remora.internal.node;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaManager;
import dev.remora.RdmaResult;
import dev.remora.internal.op.Errand;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Has other nodes do what only they can, and keeps the deadlines here.
 *
 * <p>Each errand is sent once, so none is applied twice. Only a window of them is out at a time,
 * because remoting drops what overflows its queues, the user's own messages too. Each pair of a
 * runner and its partner has its own window, so that a stalled node or inbox holds up only the
 * errands that involve it.
 */
final class Forwards extends Actor<Forwards.Command> {
  private static final int WINDOW = 128;

  /** Waits stay out for long, and a later one may be the first to end. */
  private static final int WINDOW_OF_WAITS = 1024;

  private static final long LONGEST_TIMER_NANOS = TimeUnit.HOURS.toNanos(1);

  sealed interface Command extends RdmaManager.Command {}

  /** The errand has entered the gate. */
  record Forward(Errand errand, long deadlineNanos, Consumer<RdmaResult> onResult)
      implements Command {}

  record Answered(Wire.Ran ran) implements Command {}

  /** A node is gone, so it will answer nothing. */
  record Abandon(long incarnation, TransportException why) implements Command {}

  /** Fails everything. The gate must be closed. */
  record Close() implements Command {}

  private record Pair(long runner, Errand.Partner partner) {
    int window() {
      return partner.arrivals() ? WINDOW_OF_WAITS : WINDOW;
    }
  }

  private static final class Window {
    final LinkedHashSet<Pending> waiting = new LinkedHashSet<>();
    int out;
  }

  private static final class Pending {
    final long id;
    final Forward forward;
    final Pair pair;
    @Nullable Cancellable timer;
    boolean sent;

    Pending(long id, Forward forward) {
      this.id = id;
      this.forward = forward;
      this.pair = new Pair(forward.errand.runner().incarnation(), forward.errand.partner());
    }
  }

  private final Node node;
  private final Gate gate;
  private final Departed departed;
  private final Map<Long, Pending> open = new HashMap<>();
  private final Map<Pair, Window> windows = new HashMap<>();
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
      case Answered(Wire.Ran ran) -> {
        Pending pending = open.get(ran.id());
        if (pending != null) {
          pending.forward.errand.onAnswer(ran);
          end(pending, ran.result());
          fillWindow(pending.pair);
        }
      }
      case Abandon(long incarnation, var why) -> abandon(pair -> pair.runner == incarnation, why);
      case Close _ -> abandon(_ -> true, node.shutDown());
    }
  }

  private void onForward(Forward forward) {
    Pending pending = new Pending(++lastId, forward);
    open.put(pending.id, pending);
    windows.computeIfAbsent(pending.pair, _ -> new Window()).waiting.add(pending);
    var gone = gate.isClosed() ? node.shutDown() : departed.whyGone(forward.errand.runner());
    if (gone == null) {
      keepDeadline(pending);
    } else {
      fail(pending, gone.fault(), gone.getMessage());
    }
    fillWindow(pending.pair);
  }

  /** The runner knows better how an errand ended, so it gets time to say so. */
  private void keepDeadline(Pending pending) {
    long grace = 2 * node.settings().timeoutGrace().toNanos();
    long left = pending.forward.deadlineNanos + grace - System.nanoTime();
    if (!open.containsKey(pending.id)) {
      return;
    }
    if (left > 0) {
      Duration delay = Duration.ofNanos(Math.min(left, LONGEST_TIMER_NANOS));
      pending.timer = mailbox.after(delay, () -> keepDeadline(pending));
    } else {
      timeOut(pending);
      fillWindow(pending.pair);
    }
  }

  private void fillWindow(Pair pair) {
    Window window = windows.get(pair);
    while (window != null && window.out < pair.window() && !window.waiting.isEmpty()) {
      Pending pending = window.waiting.getFirst();
      Errand errand = pending.forward.errand;
      long left = pending.forward.deadlineNanos - System.nanoTime();
      if (left > 0) {
        window.waiting.remove(pending);
        window.out++;
        pending.sent = true;
        node.courier().send(errand.runner(), errand.question(pending.id, Duration.ofNanos(left)));
      } else {
        timeOut(pending);
      }
    }
  }

  private void timeOut(Pending pending) {
    String when = pending.sent ? "with no result from " : "before it could be sent to ";
    fail(pending, Fault.TIMEOUT, "its time ran out " + when + pending.forward.errand.runner());
  }

  private void abandon(Predicate<Pair> which, TransportException why) {
    for (Pending pending : open.values().stream().filter(it -> which.test(it.pair)).toList()) {
      fail(pending, why.fault(), why.getMessage());
    }
  }

  private void fail(Pending pending, Fault fault, String detail) {
    end(pending, pending.forward.errand.failure(fault, pending.sent, detail));
  }

  private void end(Pending pending, RdmaResult result) {
    open.remove(pending.id);
    Window window = requireNonNull(windows.get(pending.pair));
    if (!window.waiting.remove(pending)) {
      window.out--;
    }
    if (window.out == 0 && window.waiting.isEmpty()) {
      windows.remove(pending.pair);
    }
    if (pending.timer != null) {
      pending.timer.cancel();
    }
    gate.leave();
    pending.forward.onResult.accept(result);
  }

  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    abandon(_ -> true, failure);
  }

  @Override
  protected void onStop() {
    gate.close();
    abandon(_ -> true, node.shutDown());
  }
}
