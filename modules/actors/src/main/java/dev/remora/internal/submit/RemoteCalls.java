package dev.remora.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Limiter;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.RequestQueue;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.RemoteCall;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Sends remote calls, and enforces their deadlines on this node.
 *
 * <p>Each call is sent once, so none is applied twice. Only a window of them is out at a time,
 * because remoting drops what overflows its queues, the user's own messages too. Each pair of a
 * runner and its partner has its own window, so that a stalled node or inbox holds up only the
 * calls that involve it.
 */
public final class RemoteCalls extends Actor<RemoteCalls.Command> {
  private static final int WINDOW = 128;

  /** Larger, because waits for arrivals last long, and a later one may be the first to end. */
  private static final int WINDOW_OF_WAITS = 1024;

  /** A message for this actor. */
  public sealed interface Command extends DeadLetterSuppression {}

  /** A call that has been counted against {@code limits.forwarded}. */
  record Request(RemoteCall call, long deadlineNanos, Consumer<RdmaResult> onResult) {}

  /** The queue has one more request. */
  record Requested() implements Command {}

  public record Answered(Wire.Ran ran) implements Command {}

  /** A node is gone, so it will answer nothing. */
  public record Abandon(long incarnation, TransportException why) implements Command {}

  /** Fails every call, and all that come later. */
  public record Close() implements Command {}

  private record TimerDue(Pending pending) implements Command {}

  private record Pair(long runner, RemoteCall.Partner partner) {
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
    final Request request;
    final Pair pair;
    @Nullable Cancellable timer;
    boolean sent;

    Pending(long id, Request request) {
      this.id = id;
      this.request = request;
      this.pair = new Pair(request.call.runner().incarnation(), request.call.partner());
    }
  }

  private final Node node;
  private final Messenger messenger;
  private final Limiter limiter;
  private final RequestQueue<Request> requests;
  private final DepartedNodes departed;
  private final Map<Long, Pending> open = new HashMap<>();
  private final Map<Pair, Window> windows = new HashMap<>();
  private long lastId;

  private RemoteCalls(
      ActorContext<Command> context,
      Node node,
      Messenger messenger,
      Limiter limiter,
      RequestQueue<Request> requests,
      DepartedNodes departed) {
    super(context, node.clock());
    this.messenger = messenger;
    this.node = node;
    this.limiter = limiter;
    this.requests = requests;
    this.departed = departed;
  }

  static Behavior<Command> create(
      Node node,
      Messenger messenger,
      Limiter limiter,
      RequestQueue<Request> requests,
      DepartedNodes departed) {
    return Behaviors.setup(
        context -> new RemoteCalls(context, node, messenger, limiter, requests, departed));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Requested _ -> requests.takeOne(this::onRequest);
      case Answered(Wire.Ran ran) -> {
        Pending pending = open.get(ran.id());
        if (pending != null) {
          pending.request.call.onAnswer(ran);
          end(pending, ran.result());
          fillWindow(pending.pair);
        }
      }
      case Abandon(long incarnation, var why) -> abandon(pair -> pair.runner == incarnation, why);
      case TimerDue(Pending pending) -> keepDeadline(pending);
      case Close _ -> onStop();
    }
  }

  private void onRequest(Request request) {
    Pending pending = new Pending(++lastId, request);
    open.put(pending.id, pending);
    windows.computeIfAbsent(pending.pair, _ -> new Window()).waiting.add(pending);
    var gone = departed.whyGone(request.call.runner());
    if (gone == null) {
      keepDeadline(pending);
    } else {
      fail(pending, gone.fault(), gone.getMessage());
    }
    fillWindow(pending.pair);
  }

  /**
   * Times a call out only after a grace period, because the runner's answer tells more about the
   * outcome.
   */
  private void keepDeadline(Pending pending) {
    long grace = 2 * node.settings().timeoutGrace().toNanos();
    long left = pending.request.deadlineNanos + grace - clock.nanoTime();
    if (!open.containsKey(pending.id)) {
      return;
    }
    if (left > 0) {
      pending.timer = tellAfter(Clock.timerDelay(left), new TimerDue(pending));
    } else {
      timeOut(pending);
      fillWindow(pending.pair);
    }
  }

  private void fillWindow(Pair pair) {
    Window window = windows.get(pair);
    while (window != null && window.out < pair.window() && !window.waiting.isEmpty()) {
      Pending pending = window.waiting.getFirst();
      RemoteCall call = pending.request.call;
      long left = pending.request.deadlineNanos - clock.nanoTime();
      if (left > 0) {
        window.waiting.remove(pending);
        window.out++;
        pending.sent = true;
        messenger.send(call.runner(), call.question(pending.id, Duration.ofNanos(left)));
      } else {
        timeOut(pending);
      }
    }
  }

  private void timeOut(Pending pending) {
    String when = pending.sent ? "with no result from " : "before it could be sent to ";
    fail(pending, Fault.TIMEOUT, "its time ran out " + when + pending.request.call.runner());
  }

  private void abandon(Predicate<Pair> which, TransportException why) {
    for (Pending pending : open.values().stream().filter(it -> which.test(it.pair)).toList()) {
      fail(pending, why.fault(), why.getMessage());
    }
  }

  private void fail(Pending pending, Fault fault, String detail) {
    end(pending, pending.request.call.failure(fault, pending.sent, detail));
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
    limiter.leave();
    pending.request.onResult.accept(result);
  }

  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    abandon(_ -> true, failure);
  }

  @Override
  protected void onStop() {
    limiter.close();
    TransportException why = node.shutDown();
    requests.close(
        request -> {
          limiter.leave();
          request.onResult.accept(request.call.failure(why.fault(), false, why.getMessage()));
        });
    abandon(_ -> true, why);
  }
}
