package dev.remora.internal.shm;

import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.shm.control.Offer;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.Device;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** What shared-memory devices hold in this process, as procfs sees it. */
record Footprint(long files, long mappings, long threads) {
  static Footprint now() {
    try {
      return new Footprint(
          files("/memfd:remora-").size(),
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.contains("/memfd:remora-"))
              .count(),
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("remora-shm"))
              .count());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The memory that a device's data file really occupies. */
  static long residentBytes(Device device) throws Exception {
    UUID nonce = Offer.fromBytes(device.dial(TestNode.newPoller()).offer()).initiator().nonce();
    Path file = files("/memfd:" + MemFile.Kind.DATA.fileName(nonce)).getFirst();
    Process stat = new ProcessBuilder("stat", "-L", "-c", "%b", file.toString()).start();
    try (BufferedReader blocks = stat.inputReader()) {
      return 512 * Long.parseLong(blocks.readLine());
    }
  }

  private static List<Path> files(String prefix) throws IOException {
    try (Stream<Path> links =
        Files.list(Path.of("/proc/" + ProcessHandle.current().pid() + "/fd"))) {
      return links.filter(link -> target(link).startsWith(prefix)).toList();
    }
  }

  private static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }
}
