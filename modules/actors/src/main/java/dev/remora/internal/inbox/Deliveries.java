package dev.remora.internal.inbox;

import dev.remora.RdmaArrival;
import dev.remora.internal.cuda.Cuda;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.Receive;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.pekko.Done;

/**
 * Takes an inbox's messages from the pollers to its receiver, in order. A message that needs the
 * GPU's driver is finished on another thread, because the driver blocks. Thread-safe.
 */
final class Deliveries {
  private static final CompletableFuture<Done> DELIVERED = Stages.done();

  private final Receives receives;
  private final Consumer<RdmaArrival> receiver;
  private final Executor blocking;
  private volatile CompletableFuture<Done> last = DELIVERED;

  Deliveries(Receives receives, Consumer<RdmaArrival> receiver, Executor blocking) {
    this.receives = receives;
    this.receiver = receiver;
    this.blocking = blocking;
  }

  Arrivals from(Arrival.Source source) {
    return (landed, length, immediate) -> {
      if (last.isDone() && landed.onward() == null && !Cuda.needsFlush()) {
        deliver(source, landed, length, immediate);
        return DELIVERED;
      }
      return enqueue(
          () -> {
            // The message may say that a NIC has written to a GPU.
            Cuda.flushNicWrites();
            deliver(source, landed, length, immediate);
          });
    };
  }

  /** Completes when all that has come so far has been delivered or lost. It never fails. */
  CompletableFuture<Done> whenIdle() {
    return last;
  }

  private synchronized CompletableFuture<?> enqueue(Runnable delivery) {
    CompletableFuture<Void> delivered = last.thenRunAsync(delivery, blocking);
    last =
        delivered.handle(
            (_, thrown) -> {
              if (thrown != null) {
                receives.queue.fail(
                    "a message could not be copied to its GPU buffer: "
                        + TransportException.from(thrown).getMessage());
              }
              return Done.done();
            });
    return delivered;
  }

  private void deliver(Arrival.Source source, Receive landed, int length, OptionalInt immediate) {
    Receive receive = landed;
    Receive.Onward onward = landed.onward();
    if (onward != null) {
      landed.grant().release();
      receive = onward.deliver(length);
    }
    receives.onFilled(receive);
    receiver.accept(new Arrival(source, receive, length, immediate));
  }
}
