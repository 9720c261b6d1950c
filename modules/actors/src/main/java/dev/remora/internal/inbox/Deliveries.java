package dev.remora.internal.inbox;

import dev.remora.RdmaArrival;
import dev.remora.internal.cuda.Cuda;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.Receive;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * Takes an inbox's messages from its transports to its receiver, in order. A message that needs the
 * GPU's driver is finished on another thread, because the driver blocks and the transports' threads
 * poll. Thread-safe.
 */
final class Deliveries {
  private final Receives receives;
  private final Consumer<RdmaArrival> receiver;
  private final Executor blocking;
  private volatile CompletableFuture<Done> last = Stages.done();

  /** Confirmations are counts, so no message after a lost one may be confirmed. */
  private volatile boolean lostOne;

  Deliveries(Receives receives, Consumer<RdmaArrival> receiver, Executor blocking) {
    this.receives = receives;
    this.receiver = receiver;
    this.blocking = blocking;
  }

  /** {@code confirm} runs for each message when it is in its buffer. */
  Arrivals from(Arrival.Source source, Runnable confirm) {
    return (landed, length, immediate) -> {
      if (last.isDone() && landed.onward() == null && !Cuda.needsFlush()) {
        deliver(source, confirm, landed, length, immediate);
      } else {
        enqueue(
            () -> {
              // The message may say that a NIC has written to a GPU.
              Cuda.flushNicWrites();
              deliver(source, confirm, landed, length, immediate);
            });
      }
    };
  }

  /** Completes when all that has come so far has been delivered. It never fails. */
  CompletableFuture<Done> whenIdle() {
    return last;
  }

  private synchronized void enqueue(Runnable delivery) {
    last = last.thenRunAsync(delivery, blocking).handle((_, thrown) -> failIf(thrown));
  }

  private Done failIf(@Nullable Throwable thrown) {
    if (thrown != null) {
      lostOne = true;
      receives.queue.fail("a message could not be delivered: " + thrown.getCause());
    }
    return Done.done();
  }

  private void deliver(
      Arrival.Source source, Runnable confirm, Receive landed, int length, OptionalInt immediate) {
    Receive receive = receives.settle(landed, length);
    if (receive == null) {
      lostOne = true;
      return;
    }
    receives.onFilled(receive);
    if (!lostOne) {
      // First, because the receiver may close the inbox at once.
      confirm.run();
    }
    receiver.accept(new Arrival(source, receive, length, immediate));
  }
}
