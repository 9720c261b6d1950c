package dev.remora.internal.inbox;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.ReleaseRetries;
import dev.remora.internal.peer.Acceptor;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Blocking;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.apache.pekko.Done;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Owns one inbox's part of each device, with its senders' passive ends, and polls them as a queue
 * pair polls its link. It ends the inbox's waits.
 */
final class Inbox extends Actor<Inbox.Command> {
  sealed interface Command {}

  /** Makes a sender's passive end. */
  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  record Accept(
      DeviceRef device, byte[] offer, Arrivals arrivals, CompletableFuture<Acceptor.End> reply)
      implements Command, Asking {}

  record Await(Waits.Wait request) implements Command {}

  /** Frees everything and stops. The passive ends have been released. */
  record Close() implements Command {}

  private enum Poll implements Command, DeadLetterSuppression {
    AGAIN,
    WOKEN
  }

  private final OpenInbox inbox;
  private final long spinNanos;
  private final Executor blocking;
  private final Map<DeviceRef, CompletableFuture<Inlet>> opening = new HashMap<>();
  private final List<PolledInlet> inlets = new ArrayList<>();
  private final Runnable wake;
  private final Runnable pollLater = afterOthers(Poll.AGAIN);
  private boolean pollQueued;
  private boolean closing;
  private @Nullable CompletableFuture<Done> freed;
  private long lastProgressNanos;

  private Inbox(ActorContext<Command> context, OpenInbox inbox, Duration spin) {
    super(context);
    this.inbox = inbox;
    spinNanos = spin.toNanos();
    blocking = Blocking.executorOf(context.getSystem());
    ActorRef<Command> self = context.getSelf();
    wake = () -> self.tell(Poll.WOKEN);
  }

  static Behavior<Command> create(CompletableFuture<OpenInbox> inbox, Duration spin) {
    return Behaviors.setup(context -> new Inbox(context, inbox.join(), spin));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Accept accept ->
          Stages.answer(
              accept.reply,
              () ->
                  inletOf(accept.device).thenComposeAsync(inlet -> accept(inlet, accept), mailbox));
      case Await(Waits.Wait wait) -> inbox.waits.add(wait);
      case Poll poll -> {
        pollQueued &= poll != Poll.AGAIN;
        poll();
      }

      case Close _ -> mailbox.whenDone(free(), this::endWaits);
    }
    stopIfClosed();
  }

  private void endWaits() {
    closing = true;
    inbox.waits.close(requireNonNull(inbox.whyEnded()));
    stopIfClosed();
  }

  private void stopIfClosed() {
    if (closing && inbox.waits.gate.inside() == 0) {
      stop();
    }
  }

  private CompletableFuture<Inlet> inletOf(DeviceRef device) {
    CompletableFuture<Inlet> inlet = opening.get(device);
    if (inlet == null || inlet.isCompletedExceptionally()) {
      inlet = device.call(it -> it.openInlet(inbox.receives.queue));
      opening.put(device, inlet);
    }
    return inlet;
  }

  private CompletableFuture<Acceptor.End> accept(Inlet inlet, Accept request) {
    if (freed != null) {
      throw OpenInbox.closed();
    }
    PolledInlet polled = adopt(inlet);
    return CompletableFuture.supplyAsync(
        () -> reach(inlet.accept(request.offer, request.arrivals), polled), polled);
  }

  private PolledInlet adopt(Inlet inlet) {
    for (PolledInlet known : inlets) {
      if (known.inlet.equals(inlet)) {
        return known;
      }
    }
    var polled = new PolledInlet(inlet, mailbox, blocking, this::pollAgain);
    inlets.add(polled);
    return polled;
  }

  private static Acceptor.End reach(PassiveEnd end, Mailbox calls) {
    var broken = new CompletableFuture<String>();
    end.onBreak(broken::complete);
    return new Acceptor.End(
        end.answer(),
        () -> CompletableFuture.supplyAsync(end::state, calls),
        () -> {
          var released = new CompletableFuture<Done>();
          calls.execute(() -> new ReleaseRetries(calls).release(end, released));
          return released;
        },
        broken);
  }

  /** Closes the inlets, once. The stage completes when their last messages have been delivered. */
  private CompletableFuture<Done> free() {
    if (freed == null) {
      List<CompletableFuture<Done>> closes = new ArrayList<>();
      for (CompletableFuture<Inlet> inlet : opening.values()) {
        if (inlet.state() == Future.State.SUCCESS) {
          closes.add(adopt(inlet.join()).close());
        } else {
          // One that is still being opened has no other owner.
          var _ = inlet.thenAcceptAsync(Inlet::close, blocking);
        }
      }
      inlets.clear();
      freed = Stages.all(closes).thenCompose(_ -> inbox.deliveries.whenIdle());
    }
    return freed;
  }

  @SuppressWarnings("ThreadPriorityCheck") // What is waited for may need this very core.
  private void poll() {
    long now = System.nanoTime();
    if (progress()) {
      lastProgressNanos = now;
    } else if (now - lastProgressNanos < spinNanos) {
      Thread.yield();
    } else {
      inlets.forEach(inlet -> inlet.arm(wake));
      if (!progress()) {
        return;
      }
      lastProgressNanos = now;
    }
    pollAgain();
  }

  private boolean progress() {
    int count = 0;
    for (int i = 0; i < inlets.size(); i++) {
      count += inlets.get(i).progress();
    }
    return count > 0;
  }

  private void pollAgain() {
    if (!pollQueued) {
      pollQueued = true;
      pollLater.run();
    }
  }

  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    inbox.fail(failure);
  }

  @Override
  protected void onStop() {
    // This waits only if the system stops without closing the inbox, and will free its memory next.
    free().join();
    inbox.onStopped();
  }
}
