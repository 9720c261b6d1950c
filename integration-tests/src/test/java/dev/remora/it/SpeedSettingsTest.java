package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RegionOptions;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Pages;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Polling modes and huge pages. */
@Tag("slow")
class SpeedSettingsTest {
  private static final long SIZE = (9 << 20) + 5;

  @ParameterizedTest
  @CsvSource({"shm,busy", "shm,interrupt", "tcp,busy", "tcp,interrupt"})
  void everyPollingModeCarriesOperationsAndOnlyBusyKeepsItsThreadAwake(
      String transport, String mode) {
    try (Nodes nodes = new Nodes(transport)) {
      String settings = "remora { spin = 1h, polling = " + mode + " }";
      Member a = nodes.start(settings);
      Member b = nodes.start(settings);
      RdmaRegion source = filled(a.rdma(), SIZE, 1);
      RdmaRegion target = get(b.rdma().allocate(SIZE));
      TestProbe<RdmaArrival> receiver = b.kit().createTestProbe();
      RdmaInbox inbox = get(b.rdma().openInbox(InboxOptions.defaults(), receiver.ref()));

      get(a.rdma().run(RdmaOp.put(source.buffer(), target.buffer()).notifying(inbox, 1)));

      receiver.receiveMessage(PATIENCE);
      Bytes.assertSame(target.segment(), source.segment());
      Thread.State idle = mode.equals("busy") ? Thread.State.RUNNABLE : Thread.State.WAITING;
      await()
          .during(Duration.ofMillis(200))
          .untilAsserted(
              () ->
                  assertThat(Thread.getAllStackTraces().keySet())
                      .filteredOn(it -> it.getName().contains("remora.dispatcher"))
                      .isNotEmpty()
                      .allMatch(it -> it.getState() == idle));
    }
  }

  @ParameterizedTest
  @CsvSource({"shm,false", "tcp,false", "shm,true"})
  void regionGetsHugePagesOrTheLogSaysWhyNot(String transport, boolean forbidden) throws Throwable {
    forbidHugePages(forbidden);
    try (Nodes nodes = new Nodes(transport);
        LogLines log = new LogLines()) {
      Member a = nodes.start();
      Member b = nodes.start();

      RdmaRegion huge = get(b.rdma().allocate(SIZE, RegionOptions.defaults().withHugePages()));

      boolean got = hugeBytesOf(huge.segment()) >= SIZE;
      assertThat(log.contain("ordinary pages")).isNotEqualTo(got);
      // A machine may be out of huge pages, but a range that it calls invalid is Remora's fault.
      assertThat(log.contain("errno 22")).isEqualTo(forbidden || kernelLacksHugePages());
      assertThat(huge.buffer().size()).isEqualTo(SIZE);
      Bytes.assertZero(huge.segment());
      RdmaRegion source = filled(a.rdma(), SIZE, 1);
      get(a.rdma().put(source.buffer(), huge.buffer()));
      Bytes.assertSame(huge.segment(), source.segment());
      get(huge.release());
    } finally {
      forbidHugePages(false);
    }
  }

  private static boolean kernelLacksHugePages() {
    String refusal = Pages.makeHuge(Arena.ofAuto().allocate(Pages.HUGE_BYTES, Pages.HUGE_BYTES));
    return refusal != null && refusal.contains("errno 22");
  }

  @Test
  void hugePagesCountWholeAgainstTheBudget() {
    try (Nodes nodes = new Nodes("shm")) {
      Rdma rdma = nodes.start("remora.limits.pinned-bytes = 3MiB").rdma();
      get(rdma.allocate(1, RegionOptions.defaults().withHugePages()));

      Results.refusal(
          rdma.allocate(1, RegionOptions.defaults().withHugePages()),
          RdmaResult.Reason.OUT_OF_MEMORY);
    }
  }

  private static void forbidHugePages(boolean forbidden) throws Throwable {
    int setThpDisable = 41;
    var type =
        FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    assertThat(
            (int)
                Downcalls.libc("prctl", type, Linker.Option.firstVariadicArg(1))
                    .invokeExact(setThpDisable, forbidden ? 1L : 0L, 0L, 0L, 0L))
        .isZero();
  }

  /** In the mappings that have a part of the segment. */
  private static long hugeBytesOf(MemorySegment segment) throws IOException {
    long bytes = 0;
    boolean inside = false;
    for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
      String[] words = line.split("[- ]+", -1);
      if (line.matches("[0-9a-f]+-[0-9a-f]+ .*")) {
        inside =
            Long.parseUnsignedLong(words[0], 16) < segment.address() + segment.byteSize()
                && Long.parseUnsignedLong(words[1], 16) > segment.address();
      } else if (inside && List.of("AnonHugePages:", "ShmemPmdMapped:").contains(words[0])) {
        bytes += Long.parseLong(words[1]) << 10;
      }
    }
    return bytes;
  }
}
