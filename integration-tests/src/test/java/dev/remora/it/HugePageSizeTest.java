package dev.remora.it;

import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Rdma;
import dev.remora.RegionOptions;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A child process is told that huge pages are larger than 2 MiB, as they are with base pages of 64
 * KiB.
 */
@Tag("slow")
class HugePageSizeTest {
  private static final Path SETTING = Path.of("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");

  /** Above a slab's size, as the 512 MiB of aarch64 are. */
  private static final long HUGE = 128 << 20;

  @Test
  void regionsAreAlignedAndRoundedToTheSystemsHugePages(@TempDir Path folder) throws IOException {
    Path size = Files.writeString(folder.resolve("size"), HUGE + "\n");
    String script = "mount --bind " + size + " " + SETTING + " && exec \"$@\"";
    var jvm =
        new Jvm(
            List.of("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"),
            Jvm.NATIVE_ACCESS);
    jvm.requirePrefix();

    Process child = jvm.start(HugePageSizeTest.class);
    try (BufferedReader out = child.inputReader(StandardCharsets.UTF_8)) {
      assertThat(out.lines())
          .containsExactly(
              "shm: address 0, file offset 0, counted " + (HUGE + (4 << 20)),
              "tcp: address 0, file offset 0, counted " + (HUGE + (4 << 20)));
    } finally {
      get(child.destroyForcibly().onExit());
    }
  }

  public static void main(String[] args) throws IOException {
    Jvm.haltOnUncaught();
    RegionOptions huge = RegionOptions.defaults().withHugePages();
    var registry = new SimpleMeterRegistry();
    Metrics.addRegistry(registry);
    for (String transport : List.of("shm", "tcp")) {
      try (Nodes nodes = new Nodes(transport)) {
        Rdma rdma = nodes.start().rdma();
        // This one is too small to be worth a huge page, and takes the start of the shared file.
        get(rdma.allocate(4 << 20, huge));
        long address = get(rdma.allocate(HUGE - (5 << 20), huge)).segment().address();
        System.out.printf(
            "%s: address %d, file offset %d, counted %.0f%n",
            transport,
            address % HUGE,
            fileOffsetOf(address) % HUGE,
            registry.get("remora.pinned").gauge().value());
      }
    }
    Runtime.getRuntime().halt(0);
  }

  /** Zero for private memory. */
  private static long fileOffsetOf(long address) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("/memfd:remora-data"))
        .map(line -> line.split("[- ]+", -1))
        .filter(it -> Long.parseLong(it[0], 16) <= address && address < Long.parseLong(it[1], 16))
        .mapToLong(it -> address - Long.parseLong(it[0], 16) + Long.parseLong(it[4], 16))
        .sum();
  }
}
