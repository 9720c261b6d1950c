package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/**
 * A connection from its offer until a probe has crossed the fabric. The probe is needed because
 * queue pairs on two separate fabrics reach RTS all the same.
 *
 * <p>The device's owner makes every native call. Timers and completion events only give it a task.
 * If the owner does not {@linkplain OwnerTasks#watch watch} for tasks, {@link #connect} waits for
 * the probe.
 */
public class Dial<T extends Carrier> implements Pending<T> {
  /** The dial of a link. */
  public static final class OfLink extends Dial<Link> implements PendingLink {
    public OfLink(Nic nic, ProbePolicy policy, Attempt<Link> attempt) {
      super(nic, policy, attempt);
    }
  }

  private final Nic nic;
  private final ProbePolicy policy;
  private final Attempt<T> attempt;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Runnable closer = this::abandon;
  private OwnerTasks tasks;
  private boolean connecting;

  public Dial(Nic nic, ProbePolicy policy, Attempt<T> attempt) {
    this.nic = nic;
    this.policy = policy;
    this.attempt = attempt;
    tasks = nic.tasks();
    nic.unfinished().add(closer);
  }

  @Override
  public final byte[] offer() {
    return attempt.offer();
  }

  @Override
  public final CompletionStage<T> connect(byte[] answer) {
    if (connecting || result.isDone()) {
      return CompletableFuture.failedFuture(tooLate());
    }
    connecting = true;
    boolean waits = !tasks.isWatched();
    tasks = waits ? new OwnerTasks() : tasks;
    try {
      attempt.connect(answer);
      schedule(policy.delay(), this::sendProbe);
      while (waits && !result.isDone()) {
        tasks.runNext();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      abandon();
    } catch (RuntimeException e) {
      fail(TransportException.from(e));
    }
    return result.minimalCompletionStage();
  }

  @Override
  public final void close() {
    if (!connecting) {
      abandon();
    }
  }

  private void sendProbe() {
    attempt.sendProbe();
    schedule(policy.timeout(), this::timeOut);
    pollProbe();
  }

  private void pollProbe() {
    if (attempt.pollProbe(() -> submit(this::pollProbe))) {
      T carrier = attempt.finish();
      nic.unfinished().remove(closer);
      result.complete(carrier);
    }
  }

  /** Polls once more, since this process may have been paused while the answer came. */
  private void timeOut() {
    pollProbe();
    if (!result.isDone()) {
      failProbe("no answer in " + policy.timeout().toMillis() + " ms");
    }
  }

  private void schedule(Duration delay, Runnable step) {
    if (delay.isZero()) {
      submit(step);
    } else {
      CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
          .execute(() -> submit(step));
    }
  }

  /** Any thread may call it. */
  private void submit(Runnable step) {
    if (!result.isDone()) {
      tasks.submit(() -> run(step));
    }
  }

  private void run(Runnable step) {
    try {
      if (!result.isDone()) {
        step.run();
      }
    } catch (RuntimeException e) {
      failProbe(TransportException.from(e).getMessage());
    }
  }

  private void failProbe(String why) {
    fail(
        new TransportException(
            Fault.UNREACHABLE,
            "no packet crosses the fabric from %s: %s%s"
                .formatted(nic.description(), why, policy.advice())));
  }

  private void abandon() {
    fail(tooLate());
  }

  private void fail(TransportException why) {
    if (nic.unfinished().remove(closer)) {
      attempt.close();
      result.completeExceptionally(why);
    }
  }

  private TransportException tooLate() {
    String fatal = nic.health().fatal();
    return fatal != null
        ? new TransportException(Fault.UNREACHABLE, fatal)
        : new TransportException(
            Fault.SHUT_DOWN, "the pending connection has been closed or connected already");
  }
}
