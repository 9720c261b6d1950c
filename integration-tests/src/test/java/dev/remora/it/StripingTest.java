package dev.remora.it;

import static dev.remora.Results.failure;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static dev.remora.it.CabledPair.MIB;
import static dev.remora.it.CabledPair.REGION_BYTES;
import static dev.remora.it.CabledPair.await;
import static dev.remora.it.CabledPair.pathsUp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaConnection;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How work is spread over three healthy paths. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StripingTest {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(47);

  /** Paths of one speed, which the test machine's load hardly changes. */
  private static final long RATE = 100_000_000;

  private final CabledPair pair =
      new CabledPair(3, "remora.paths.check-interval = " + CHECK_INTERVAL.toMillis() + "ms");

  @BeforeEach
  void reset() {
    pair.reset();
    pair.cables.forEach(it -> it.bytesPerSecond = RATE);
  }

  @AfterAll
  void stop() throws IOException {
    pair.close();
  }

  private void assertAllPathsCarriedSome() {
    assertThat(pair.cables).allMatch(it -> it.linkBytes.getAndSet(0) > MIB / 4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeMoveUsesAllPathsEvenAsTheFirstOperation(boolean put) {
    // The first path is slow until the others are up, however long their handshakes take.
    pair.cables.getFirst().bytesPerSecond = 2 * MIB;
    var move = pair.run(pair.freshMove(put).withTag(7));
    await().until(() -> pathsUp(pair.a).size() == 3);
    pair.cables.getFirst().bytesPerSecond = RATE;

    assertThat(get(move))
        .extracting(it -> it.bytes(), it -> it.tag(), it -> it.transport())
        .containsExactly((long) REGION_BYTES, 7L, "tcp");
    pair.assertSameBytes();
    assertAllPathsCarriedSome();
  }

  @Test
  void moveOfAnOddSizeChangesOnlyItsRange() {
    pair.awaitAtWork(3);
    Bytes.fill(pair.onA.segment(), 1);
    MemorySegment target = pair.onB.segment().fill((byte) 0);
    long size = 5 * MIB + 4099;

    get(pair.a.rdma().put(pair.onA.buffer().slice(3, size), pair.onB.buffer().slice(77, size + 9)));

    Bytes.assertZero(target.asSlice(0, 77));
    Bytes.assertSame(target.asSlice(77, size), pair.onA.segment().asSlice(3, size));
    Bytes.assertZero(target.asSlice(77 + size));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void batchAndSequenceOfLargePutsUseAllPaths(boolean ordered) {
    pair.awaitAtWork(3);
    Bytes.fill(pair.onA.segment(), ordered ? 2 : 3);
    long part = REGION_BYTES / 4;
    List<RdmaOp.Put> parts = IntStream.range(0, 4).mapToObj(i -> pair.put(i * part, part)).toList();

    var done = get(pair.run(ordered ? RdmaOp.sequence(parts) : RdmaOp.batch(parts)));

    assertThat(done.parts()).hasSize(4);
    assertThat(done.bytes()).isEqualTo(REGION_BYTES);
    pair.assertSameBytes();
    assertAllPathsCarriedSome();
  }

  @Test
  void writeAndReadUseAllPaths() {
    pair.awaitAtWork(3);
    byte[] bytes = new byte[REGION_BYTES];
    Bytes.fill(MemorySegment.ofArray(bytes), 4);

    get(pair.a.rdma().write(ByteString.fromArrayUnsafe(bytes), pair.onB.buffer()));
    Bytes.assertSame(pair.onB.segment(), MemorySegment.ofArray(bytes));
    assertAllPathsCarriedSome();

    ByteString read = get(pair.a.rdma().read(pair.onB.buffer()));
    Bytes.assertSame(MemorySegment.ofArray(read.toArrayUnsafe()), pair.onB.segment());
    assertAllPathsCarriedSome();
  }

  @ParameterizedTest
  @ValueSource(ints = {REGION_BYTES, MIB / 2})
  @Tag("slow")
  void slowerPathGetsASmallerShare(int moveBytes) {
    pair.awaitAtWork(3);
    // The first path wins every tie, so it is the hardest one to learn to avoid.
    pair.cables.getFirst().bytesPerSecond = 3 * MIB;
    pair.cables.stream().skip(1).forEach(it -> it.bytesPerSecond = 0);

    for (long moved = 0; moved < 2L * REGION_BYTES; moved += moveBytes) {
      get(pair.run(pair.put(0, moveBytes)));
    }

    assertThat(pair.cables.getFirst().linkBytes.get()).isLessThan(2L * REGION_BYTES / 8);
  }

  @Test
  void releaseOfTheSourceWaitsForAllOfAStripedPut() {
    pair.awaitAtWork(3);
    RdmaRegion source = get(pair.a.rdma().allocate(REGION_BYTES));
    Bytes.fill(source.segment(), 5);
    Bytes.fill(pair.onA.segment(), 5);
    var held = pair.after(1, 1, () -> pair.cables.forEach(Cable::hold));
    var put = pair.run(RdmaOp.put(source.buffer(), pair.onB.buffer()));
    get(held);

    var release = source.release().toCompletableFuture();
    await().during(Duration.ofMillis(50)).until(() -> !release.isDone());
    pair.cables.forEach(Cable::restore);

    get(release);
    pair.assertSameBytes();
    get(put);
  }

  @Test
  void staleHandleFailsAStripedPutOnceAndCostsNoPath() {
    pair.awaitAtWork(3);
    double failures = pair.meter("remora.failures");
    RdmaRegion target = get(pair.b.rdma().allocate(REGION_BYTES));
    RdmaOp put = RdmaOp.put(pair.onA.buffer(), target.buffer());
    // A link has at most 4 MiB under way, so some bytes have landed by then.
    pair.cables.forEach(it -> it.bytesPerSecond = RATE / 4);
    var released = pair.after(0, 4 * MIB + MIB / 2, () -> get(target.release()));

    assertThat(failure(pair.run(put), Reason.STALE_HANDLE).outcome()).isEqualTo(Outcome.UNKNOWN);
    get(released);
    refusal(pair.run(put), Reason.STALE_HANDLE);

    assertThat(pair.meter("remora.failures")).isEqualTo(failures + 2);
    assertThat(pair.meter("remora.backlog")).isZero();
    assertThat(pathsUp(pair.a)).hasSize(3);
  }

  @Test
  void connectionsAndMetersShowEachPath() {
    pair.awaitAtWork(3);
    List<Double> before = IntStream.range(0, 3).mapToObj(this::transferred).toList();
    get(pair.run(pair.freshMove(true)));

    List<RdmaConnection> paths = pathsUp(pair.a);
    assertThat(paths).extracting(RdmaConnection::path).containsExactly(0, 1, 2);
    assertThat(paths.stream().mapToLong(RdmaConnection::bytes).sum()).isEqualTo(REGION_BYTES);
    assertThat(paths.get(0).route()).startsWith("to 127.0.0.1:");
    assertThat(paths.get(1).route()).startsWith("from 127.1.0.1 to 127.1.0.2:");
    assertThat(paths.get(2).route()).startsWith("from 127.2.0.1 to 127.2.0.2:");
    for (RdmaConnection path : paths) {
      assertThat(transferred(path.path()) - before.get(path.path()))
          .isPositive()
          .isEqualTo((double) path.bytes());
      assertThat(pair.meter("remora.paths", "path", "" + path.path(), "state", "up")).isOne();
    }

    pair.reset();
    assertThat(pair.meter("remora.paths", "state", "up")).isZero();
    assertThat(pair.meter("remora.paths", "state", "down")).isZero();
  }

  private double transferred(int path) {
    return pair.meter("remora.paths.transferred", "path", "" + path);
  }

  @Test
  @Tag("slow")
  void idlePeerGetsNoPingsAndNoTimersUntilItHasWorkAgain() {
    var checks = new AtomicInteger();
    pair.faultsOfA.onTimer = delay -> checks.addAndGet(delay.equals(CHECK_INTERVAL) ? 1 : 0);
    pair.connectAll();
    assertThat(checks).hasPositiveValue();

    long[] last = {-1};
    await()
        .during(CHECK_INTERVAL.multipliedBy(12))
        .until(
            () -> {
              long was = last[0];
              last[0] =
                  checks.get() + pair.cables.stream().mapToLong(it -> it.channelBytes.get()).sum();
              return was == last[0];
            });

    pair.connectAll();
  }
}
