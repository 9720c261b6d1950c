package dev.remora.internal.shm;

import static dev.remora.internal.transport.spi.DirectAccess.Outcome.BAD_MEMORY;
import static dev.remora.internal.transport.spi.DirectAccess.Outcome.DECLINED;
import static dev.remora.internal.transport.spi.DirectAccess.Outcome.DONE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.Lane;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.MappedFile;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.DirectAccess.Outcome;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one caller gets from a link's direct access. See also {@link DirectAccessRaceTest}. */
class DirectAccessTest extends ShmFixture {
  private final long[] previous = new long[1];
  private TestConnection connection;
  private DirectAccess direct;
  private MemorySegment local;
  private Grant target;

  @BeforeEach
  void connect() {
    connection = new TestConnection(near.device(), far.device());
    direct = connection.queue().link().direct();
    local = Bytes.fill(near.register(8192).memory(), 1);
    target = far.allocate(8192);
    connection.run(Verb.READ, near.register(8), target.ref()).assertCompleted();
  }

  @AfterEach
  void disconnect() {
    if (connection != null) {
      connection.close();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8, 63, 64, 4096})
  void putsAndGetsExactlyTheRange(int length) {
    GrantRef window = far.grant(target.memory().asSlice(100, 5 + length)).ref();
    MemorySegment back = near.register(8192).memory();

    assertThat(direct.move(true, local, 3, window, 5, length)).isEqualTo(DONE);
    assertThat(direct.move(false, back, 105, window, 5, length)).isEqualTo(DONE);

    Bytes.assertZero(target.memory().asSlice(0, 105));
    Bytes.assertSame(target.memory().asSlice(105, length), local.asSlice(3, length));
    Bytes.assertZero(target.memory().asSlice(105 + length));
    Bytes.assertSame(back, target.memory());
  }

  @Test
  void runsAtomics() {
    assertThat(direct.atomic(Verb.FETCH_ADD, target.ref(), 16, 5, 0, previous)).isEqualTo(DONE);
    assertThat(direct.atomic(Verb.COMPARE_SWAP, target.ref(), 16, 4, 7, previous)).isEqualTo(DONE);
    assertThat(direct.atomic(Verb.COMPARE_SWAP, target.ref(), 16, 5, 9, previous)).isEqualTo(DONE);

    assertThat(previous).containsExactly(5);
    assertThat(target.memory().get(JAVA_LONG, 16)).isEqualTo(9);
  }

  @Test
  void declinesUntilAChunkHasMappedTheSlab() {
    GrantRef other = far.allocate(64 << 20).ref();

    assertDeclined(other, 0);
    connection.run(Verb.READ, near.register(8), other).assertCompleted();

    assertThat(put(other, 0)).isEqualTo(DONE);
  }

  @Test
  void declinesWhatTheOwnersTableDoesNotAllow() {
    Grant window = far.grant(target.memory().asSlice(64, 64));
    Grant readOnly = far.grant(target.memory().asReadOnly());
    Grant revoked = far.grant(target.memory());
    far.revoke(revoked);

    for (long offset : new long[] {-8, 57, 64, Long.MAX_VALUE - 7, Long.MIN_VALUE}) {
      assertDeclined(claim(window.slot(), window.key()), offset);
    }
    for (int slot : new int[] {-1, GrantTable.CAPACITY, readOnly.slot()}) {
      assertDeclined(claim(slot, window.key()), 0);
    }
    assertDeclined(claim(readOnly.slot(), readOnly.key()), 0);
    assertDeclined(revoked.ref(), 0);
    assertDeclined(claim(revoked.slot(), 0), 0);
    assertDeclined(far.register(8).ref(), 0);
    assertThat(direct.move(true, local, 0, target.ref(), 0, 4097)).isEqualTo(DECLINED);
    assertThat(add(target.ref(), 4)).isEqualTo(DECLINED);
    assertThat(add(far.grant(target.memory().asSlice(4)).ref(), 0)).isEqualTo(DECLINED);
    assertThat(add(new GrantRef(target.slot(), target.key(), 0, 0, 8, false, true), 0))
        .isEqualTo(DECLINED);

    Bytes.assertZero(target.memory());
    assertThat(direct.move(false, local, 0, readOnly.ref(), 0, 8)).isEqualTo(DONE);
  }

  @Test
  void declinesOnceEitherEndHasClosed() {
    assertThat(connection.passive().tryRelease()).isTrue();
    try (var successor = new TestConnection(near.device(), far.device())) {
      assertDeclined(target.ref(), 0);
      connection.close();
      assertDeclined(target.ref(), 0);

      successor.run(Verb.READ, near.register(8), target.ref()).assertCompleted();
      direct = successor.queue().link().direct();
      assertThat(put(target.ref(), 0)).isEqualTo(DONE);
      far.device().close();
      assertDeclined(target.ref(), 0);
    }
  }

  @Test
  void anyCallerLaneDelaysAReleaseAndNoneAdmitsAfterTheClose() throws IOException {
    Answer answer = Answer.fromBytes(connection.passive().answer());
    ControlFile control = ControlFile.mapOf(answer.owner());
    List<Lane> lanes = control.callerLanes(answer);
    var grants = new GrantTable();
    grants.add(target.memory());
    for (Lane lane : lanes) {
      Grant grant = grants.add(target.memory());
      Releasable registration = far.device().register(grant);
      assertThat(put(target.ref(), 0)).isEqualTo(DONE);
      assertThat(lane.tryEnter(grant.slot())).isTrue();
      assertThat(registration.tryRelease()).isFalse();
      lane.leave();
      assertThat(registration.tryRelease()).isTrue();
      assertThat(lane.tryEnter(0)).isTrue();
    }
    assertDeclined(target.ref(), 0);
    connection.run(Verb.READ, near.register(8), target.ref()).assertCompleted();

    for (Lane lane : lanes) {
      assertThat(connection.passive().tryRelease()).isFalse();
      lane.leave();
      assertDeclined(target.ref(), 0);
    }
    assertThat(connection.passive().tryRelease()).isTrue();
    control.unmap();
  }

  @Test
  void closeOfTheLinkWaitsForACallerInALane() throws Exception {
    Answer answer = Answer.fromBytes(connection.passive().answer());
    ControlFile control = ControlFile.mapOf(answer.owner());
    Lane lane = control.callerLanes(answer).getLast();
    assertThat(lane.tryEnter(target.slot())).isTrue();
    long mappings = Footprint.now().mappings();

    var closing = new FutureTask<>(() -> connection.queue().detach("closed"), true);
    Thread closer = Thread.ofPlatform().daemon().start(closing);
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> closer.getState() == Thread.State.TIMED_WAITING);
    assertThat(Footprint.now().mappings()).isEqualTo(mappings);
    lane.leave();
    closing.get();

    assertThat(Footprint.now().mappings()).isEqualTo(mappings - 2);
    control.unmap();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closedOrTruncatedLocalMemoryFailsItsOperationAlone(boolean write) throws IOException {
    MemorySegment closed;
    try (var file = new MappedFile(2 * MappedFile.KEPT_BYTES)) {
      closed = file.memory();
      MemorySegment unmarked = closed.reinterpret(closed.byteSize());
      file.truncate();
      // Often enough for the compiler to take over, whose code reports such a fault late.
      for (int i = 0; i < 10_000; i++) {
        int length = i % 2 == 0 ? 8 : 4096;
        assertThat(direct.move(write, closed, MappedFile.KEPT_BYTES, target.ref(), 0, length))
            .isEqualTo(DECLINED);
        assertThat(direct.move(write, unmarked, MappedFile.KEPT_BYTES, target.ref(), 0, length))
            .isEqualTo(BAD_MEMORY);
        assertThat(direct.move(write, unmarked, 0, target.ref(), 0, length)).isEqualTo(DONE);
      }
    }
    assertThat(direct.move(write, closed, 0, target.ref(), 0, 8)).isEqualTo(DECLINED);
  }

  @Test
  void allocatesNothingOnceWarm() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    GrantRef remote = target.ref();
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              long before = threads.getCurrentThreadAllocatedBytes();
              int done = 0;
              while (done < 20_000 && put(remote, 0) == DONE && add(remote, 8) == DONE) {
                done++;
              }
              return done == 20_000 && threads.getCurrentThreadAllocatedBytes() - before < done;
            });
  }

  /** A handle that claims any range and the right to write. */
  private static GrantRef claim(int slot, long key) {
    return new GrantRef(slot, key, 0, 0, Long.MAX_VALUE, false);
  }

  private void assertDeclined(GrantRef remote, long offset) {
    assertThat(List.of(put(remote, offset), add(remote, offset))).containsOnly(DECLINED);
  }

  private Outcome put(GrantRef remote, long offset) {
    return direct.move(true, local, 0, remote, offset, 8);
  }

  private Outcome add(GrantRef remote, long offset) {
    return direct.atomic(Verb.FETCH_ADD, remote, offset, 1, 0, previous);
  }
}
