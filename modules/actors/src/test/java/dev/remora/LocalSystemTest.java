package dev.remora;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Remora in an actor system without remoting. */
class LocalSystemTest {
  private static final ActorTestKit KIT = ActorTestKit.create();
  private final Rdma rdma = Rdma.get(KIT.system());

  @AfterAll
  static void stop() {
    KIT.shutdownTestKit();
  }

  @Test
  void putsBetweenTwoRegionsAndReturnsTheTag() {
    RdmaRegion source = filled(rdma, 3_000_001, 1);
    RdmaRegion target = get(rdma.allocate(3_000_100));
    TestProbe<RdmaResult> probe = KIT.createTestProbe();

    RdmaOp op = RdmaOp.put(source.buffer(), target.buffer()).withTag(7);
    rdma.manager().tell(RdmaManager.run(op, probe.ref()));

    probe.expectMessage(new RdmaResult.Completed(7, 3_000_001, "local", 0, List.of(), false));
    Bytes.assertSame(target.segment().asSlice(0, 3_000_001), source.segment());
    Bytes.assertZero(target.segment().asSlice(3_000_001));
  }

  @ParameterizedTest
  @CsvSource({"0,1000", "1000,0", "0,1500000", "1500000,0"})
  void overlappingRangesMoveAsIfThroughCopy(long from, long to) {
    long size = 3_500_000;
    RdmaRegion region = filled(rdma, 5_000_000, 1);
    byte[] expected = region.segment().asSlice(from, size).toArray(ValueLayout.JAVA_BYTE);

    get(rdma.get(region.buffer().slice(from, size), region.buffer().slice(to, size)));

    Bytes.assertSame(region.segment().asSlice(to, size), MemorySegment.ofArray(expected));
  }

  @Test
  void classicSystemHasTheSameExtension() {
    assertThat(Rdma.get(KIT.system().classicSystem())).isSameAs(rdma);
  }

  @Test
  void targetThatIsTooSmallIsRefusedWithBothSizes() {
    RdmaRegion target = get(rdma.allocate(99));
    assertThat(refusal(rdma.put(filled(rdma, 100, 1).buffer(), target.buffer()), Reason.INVALID))
        .contains("has 100 bytes", "only 99");
    Bytes.assertZero(target.segment());
  }

  @ParameterizedTest
  @CsvSource({"-1,1", "0,-1", "0,101", "100,1", "9223372036854775807,2"})
  void sliceOutOfRangeIsRefusedWithItsValues(long offset, long size) {
    RdmaBuffer buffer = get(rdma.allocate(100)).buffer();
    assertThatThrownBy(() -> buffer.slice(offset, size))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContainingAll(size + " bytes at offset " + offset, "of 100 bytes");
  }

  @Test
  void unusableSegmentsAreRefusedWithTheFix() {
    assertThat(refusal(rdma.register(MemorySegment.ofArray(new byte[12])), Reason.INVALID))
        .contains("12 bytes", "heap");
    try (Arena confined = Arena.ofConfined()) {
      assertThat(refusal(rdma.register(confined.allocate(8)), Reason.INVALID))
          .contains("Arena.ofShared()");
    }
    MemorySegment closed;
    try (Arena shared = Arena.ofShared()) {
      closed = shared.allocate(8);
    }
    assertThat(refusal(rdma.register(closed), Reason.INVALID)).contains("closed");
  }

  @Test
  void impossibleSizesAreRefused() {
    assertThat(refusal(rdma.allocate(-5), Reason.INVALID)).contains("-5");
    assertThat(refusal(rdma.allocate(Long.MAX_VALUE), Reason.OUT_OF_MEMORY))
        .contains(String.valueOf(Long.MAX_VALUE), "remora.limits.pinned-bytes");
  }

  @Test
  void releasedRegionIsDeadAtBothEndsAndItsSegmentThrows() {
    RdmaRegion released = filled(rdma, 64, 1);
    RdmaRegion other = get(rdma.allocate(64));
    get(released.release());
    get(released.release());

    assertThat(refusal(rdma.put(released.buffer(), other.buffer()), Reason.STALE_HANDLE))
        .contains("the source has been released");
    assertThat(refusal(rdma.put(other.buffer(), released.buffer()), Reason.STALE_HANDLE))
        .contains("the target has been released");
    Bytes.assertZero(other.segment());
    assertThatThrownBy(() -> released.segment().get(ValueLayout.JAVA_BYTE, 0))
        .isInstanceOf(IllegalStateException.class);
    get(other.release());
  }

  @Test
  void registeredSegmentStaysItsOwnersAndKeepsItsAccess() {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment own = arena.allocate(64);
      RdmaRegion readOnly = get(rdma.register(own.asReadOnly()));
      assertThat(readOnly.buffer().isReadOnly()).isTrue();
      refusal(rdma.put(filled(rdma, 64, 1).buffer(), readOnly.buffer()), Reason.ACCESS_DENIED);
      get(readOnly.release());
      Bytes.assertZero(own);
    }
  }

  @Test
  void regionRegisteredOverAnAllocatedOneGoesWithIt() {
    RdmaRegion allocated = get(rdma.allocate(4096));
    RdmaRegion alias = get(rdma.register(allocated.segment().asSlice(100, 100)));
    get(allocated.release());
    assertThat(alias.whenReleased().toCompletableFuture()).isDone();
  }

  @Test
  void continuationsRunOffThePollingThreads() {
    RdmaRegion region = get(rdma.allocate(32 << 20));
    RdmaBuffer half = region.buffer().slice(0, 16 << 20);
    RdmaBuffer rest = region.buffer().slice(16 << 20, 16 << 20);
    Set<String> threads = new HashSet<>();
    for (int i = 0; i < 20; i++) {
      threads.add(get(rdma.put(half, rest).thenApply(_ -> Thread.currentThread().getName())));
    }
    assertThat(threads)
        .noneMatch(it -> it.contains("remora"))
        .anyMatch(it -> it.contains("default"));
  }

  @Test
  void handleFromAnotherLocalSystemIsUnreachable() {
    ActorTestKit other = ActorTestKit.create("other");
    try {
      RdmaBuffer foreign = get(Rdma.get(other.system()).allocate(8)).buffer();
      RdmaBuffer own = get(rdma.allocate(8)).buffer();
      assertThat(refusal(rdma.put(own, foreign), Reason.UNREACHABLE)).contains("provider");
      refusal(rdma.put(foreign, own), Reason.UNREACHABLE);
    } finally {
      other.shutdownTestKit();
    }
  }

  @Test
  void worksWhilePekkoVerifiesSerialization() {
    var strict =
        ActorTestKit.create(ConfigFactory.parseString("pekko.actor.serialize-messages = on"));
    try {
      Rdma own = Rdma.get(strict.system());
      RdmaBuffer buffer = get(own.allocate(8)).buffer();
      assertThat(get(own.put(buffer, buffer)).bytes()).isEqualTo(8);
    } finally {
      strict.shutdownTestKit();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stoppedSystemHasReleasedItsRegionsAndRefusesWork(boolean coordinated) {
    String setting = "pekko.coordinated-shutdown.run-by-actor-system-terminate = " + coordinated;
    ActorTestKit stopped = ActorTestKit.create(ConfigFactory.parseString(setting));
    Rdma gone = Rdma.get(stopped.system());
    RdmaRegion region = get(gone.allocate(8));
    stopped.shutdownTestKit();

    get(region.release());
    assertThat(region.segment().scope().isAlive()).isFalse();
    refusal(gone.allocate(8), Reason.SHUT_DOWN);
    refusal(gone.put(region.buffer(), region.buffer()), Reason.SHUT_DOWN);
  }
}
