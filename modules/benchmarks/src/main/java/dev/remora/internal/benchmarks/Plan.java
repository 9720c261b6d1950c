package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.pair.Operation;
import java.time.Duration;
import java.util.List;

/**
 * What to measure: each operation at each size.
 *
 * @param transport a value of {@code remora.transport}
 * @param sizes in bytes; none for the usual one of the transport that is taken
 * @param window the operations in flight
 */
public record Plan(
    String transport,
    List<Operation> operations,
    List<Long> sizes,
    int window,
    int rounds,
    Duration roundTime) {

  List<Long> sizesOver(String takenTransport) {
    if (!sizes.isEmpty()) {
      return sizes;
    }
    return List.of(takenTransport.equals("verbs") ? 64L << 10 : 1L << 20);
  }
}
