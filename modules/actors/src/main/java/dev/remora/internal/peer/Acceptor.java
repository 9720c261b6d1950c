package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.Done;

/** Makes passive ends, inside the actor that is to own them. */
@FunctionalInterface
public interface Acceptor {
  /** For the ends that a device owns itself. */
  Acceptor DEVICE =
      (device, offer, _) ->
          device.call(
              it -> {
                PassiveEnd end = it.accept(offer);
                return new End(
                    end.answer(),
                    () -> device.call(_ -> end.state()),
                    () -> device.release(end),
                    new CompletableFuture<>());
              });

  /** Only an inbox uses {@code confirmer}. */
  CompletableFuture<End> accept(DeviceRef device, byte[] offer, Confirmer confirmer);

  /** The way to a passive end, from any thread. Its release never fails, but may stay pending. */
  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  record End(
      byte[] answer,
      Supplier<CompletableFuture<String>> state,
      Supplier<CompletableFuture<Done>> release,
      CompletableFuture<String> broken) {}
}
