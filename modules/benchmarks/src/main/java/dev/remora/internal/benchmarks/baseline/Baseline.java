package dev.remora.internal.benchmarks.baseline;

import com.typesafe.config.Config;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;

/** Does the same work as a benchmark case, without Remora. */
public interface Baseline extends AutoCloseable {
  /**
   * The baseline of a transport.
   *
   * @param transport as results name it
   * @param config the settings that Remora runs with
   * @throws RunFailure if there is none on this machine
   */
  static Baseline of(String transport, Operation operation, long size, int window, Config config) {
    return switch (transport) {
      case "shm" -> new SegmentCopy(size);
      case "tcp" -> new SocketCopy(size);
      case "verbs" -> Perftest.of(operation, size, window, config.getConfig("remora.verbs"));
      default -> throw new RunFailure("none is known for " + transport);
    };
  }

  String name();

  /** How it is run, so that a reader can judge the comparison. */
  String detail();

  /** Runs about that many operations, and blocks meanwhile. */
  double bytesPerSecond(long operations);

  @Override
  void close();
}
