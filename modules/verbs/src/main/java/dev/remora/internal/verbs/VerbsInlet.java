package dev.remora.internal.verbs;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One inbox's part of a NIC. It holds receives only while it has senders. As a child of the
 * protection domain, it keeps what it needs when the device is closed first.
 */
final class VerbsInlet extends Resource implements Inlet {
  private final Nic nic;
  private final ReceiveQueue receives;
  private final WatchedQueue watched;
  private final Alarm alarm = new Alarm();
  private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
  private @Nullable Reception reception;
  private boolean toldOfFailure;

  VerbsInlet(Nic nic, ReceiveQueue receives) {
    if (nic.receiveDepth() < 1) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          nic.context().name()
              + " has no shared receive queues, which inboxes need; use another device or"
              + " transport");
    }
    WatchedQueue made;
    try (var undo = new Undo()) {
      // One entry more, for the loopback's send.
      made = undo.keepFor(WatchedQueue.create(nic, nic.receiveDepth() + 1, undo));
    }
    super(nic.domain());
    this.nic = nic;
    this.receives = receives;
    watched = made;
    nic.events()
        .listen(
            completions().address(), event -> fail("its completion queue failed: " + event.text()));
  }

  CompletionQueue completions() {
    return watched.completions();
  }

  @Override
  public PassiveEnd accept(byte[] offer, Arrivals arrivals) {
    Endpoint peer = Endpoint.fromBytes(offer);
    InletEnd end = add(completions(), QueuePair.Shape.LEAST, arrivals);
    try {
      end.connect(nic, peer, receives.maxBytes());
      return end;
    } catch (RuntimeException e) {
      end.abandon();
      throw e;
    }
  }

  /** Adds an end in RESET, with receives posted for it. Its own requests end in {@code sends}. */
  InletEnd add(CompletionQueue sends, QueuePair.Shape shape, Arrivals arrivals) {
    String problem = isClosed() ? "the inbox has been closed" : problem();
    if (problem != null) {
      throw new TransportException(Fault.UNREACHABLE, problem);
    }
    Reception open =
        reception != null
            ? reception
            : new Reception(nic, receives, completions(), alarm, this::fail);
    reception = open;
    try {
      var end =
          new InletEnd(
              QueuePair.create(nic.domain(), sends, open.shared(), shape),
              arrivals,
              nic.events(),
              this::tryRelease);
      open.add(end);
      return end;
    } finally {
      if (open.senders() == 0) {
        closeReception();
      }
      // An owner that sleeps on has to look at the shortage, which may be older than the claim.
      alarm.run();
    }
  }

  @Override
  public int progress() {
    if (isClosed() || toldOfFailure) {
      return 0;
    }
    String problem = problem();
    if (problem != null) {
      toldOfFailure = true;
      closeReception();
      receives.fail(problem);
      return 1;
    }
    if (reception == null) {
      return 0;
    }
    int count = reception.progress();
    String stuck = reception.loopbackFailure();
    if (stuck != null) {
      Calls.LOG.log(
          System.Logger.Level.WARNING,
          "An inbox drops its verbs senders, to get its receives back from the NIC: " + stuck);
      reception.warnSenders(stuck);
      closeReception();
      count++;
    }
    return count;
  }

  @Override
  public void arm(Runnable wake) {
    if (!isClosed() && !toldOfFailure) {
      alarm.arm(wake);
      String problem = watched.arm(alarm);
      if (problem != null) {
        fail(problem);
      }
    }
  }

  @Override
  void destroy() {
    closeReception();
    nic.events().forget(completions().address());
    watched.close();
  }

  private boolean tryRelease(InletEnd end) {
    if (reception != null && reception.senders() > 1) {
      boolean removed = reception.tryRemove(end);
      // What was delivered on the way leaves room for more receives.
      alarm.run();
      return removed;
    }
    closeReception();
    return true;
  }

  private void closeReception() {
    Reception closing = reception;
    reception = null;
    if (closing != null) {
      closing.close();
    }
  }

  private @Nullable String problem() {
    String fatal = nic.context().isClosed() ? "the device has been closed" : nic.health().fatal();
    return fatal != null ? fatal : failure.get();
  }

  /** Any thread may call it. The owner acts on it in its next step. */
  private void fail(String why) {
    failure.compareAndSet(null, why);
    alarm.run();
  }
}
