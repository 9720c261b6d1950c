package dev.remora.internal.benchmarks.messages;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.IoUtil;

/** Holds the files of a pair's media drivers, which are killed before they can delete them. */
final class AeronFolder implements AutoCloseable {
  private final Path path;
  private final Thread hook = new Thread(this::delete, "aeron-folder-remover");

  AeronFolder() {
    try {
      path = Files.createTempDirectory(Path.of("/dev/shm"), "remora-bench-aeron");
    } catch (IOException e) {
      throw new RunFailure("Aeron needs a folder in /dev/shm: " + e, e);
    }
    Runtime.getRuntime().addShutdownHook(hook);
  }

  String flagFor(String node) {
    return "-Dpekko.remote.artery.advanced.aeron.aeron-dir=" + path.resolve(node);
  }

  @Override
  public void close() {
    delete();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The JVM is shutting down, and the hook finds nothing to do.
    }
  }

  private void delete() {
    IoUtil.delete(path.toFile(), true);
  }
}
