package dev.remora.internal.verbs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What this process holds of the things that a device may leak. */
record Census(long descriptors, long waiters, String verbsObjects) {
  static Census take() {
    return new Census(
        openDescriptors(),
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("remora-verbs"))
            .count(),
        Programs.run(List.of("rdma", "resource")));
  }

  static long openDescriptors() {
    try (Stream<Path> files = Files.list(Path.of("/proc/self/fd"))) {
      return files.count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
