package dev.remora.internal.transport;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every device must do. Each transport's module runs it through a subclass. */
public abstract class DeviceContract extends ConnectedDevices {
  private static final int GUARD = 67;

  @ParameterizedTest
  @CsvSource({"WRITE,true", "WRITE,false", "READ,true", "READ,false"})
  protected void movesExactlyTheBytesAskedFor(Verb verb, boolean allocated) {
    long chunk = connection.queue().link().chunkBytes();
    for (long size : new long[] {0, 1, 4095, 4097, chunk - 1, chunk, chunk + 1, 2 * chunk + 3}) {
      assertMoves(verb, allocated, size);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  @Tag("long")
  protected void movesMoreThanTwoGibibytes(Verb verb) {
    assertMoves(verb, verb == WRITE, (2L << 30) + 4099);
  }

  private void assertMoves(Verb verb, boolean allocated, long size) {
    Grant local = allocated ? near.allocate(size + 2 * GUARD) : near.register(size + 2 * GUARD);
    Grant remote = allocated ? far.allocate(size + 2 * GUARD) : far.register(size + 2 * GUARD);
    MemorySegment source = Bytes.fill((verb == WRITE ? local : remote).memory(), size);
    MemorySegment target = (verb == WRITE ? remote : local).memory();

    RecordedTransfer transfer = connection.add(verb, local, GUARD, remote.ref(), GUARD, size);
    connection.finish();

    transfer.assertCompleted();
    Bytes.assertSame(target.asSlice(GUARD, size), source.asSlice(GUARD, size));
    Bytes.assertZero(target.asSlice(0, GUARD));
    Bytes.assertZero(target.asSlice(GUARD + size));
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  protected void servesEmptyRegionsAndEmptyRangesAtTheEnd(Verb verb) {
    connection.run(verb, near.allocate(0), far.allocate(0).ref()).assertCompleted();
    connection.run(verb, near.register(0), far.register(0).ref()).assertCompleted();
    var atTheEnd = connection.add(verb, near.allocate(8), 8, far.allocate(8).ref(), 8, 0);
    connection.finish();
    atTheEnd.assertCompleted();
  }

  @Test
  protected void completesTenThousandPutsQueuedAtOnce() {
    Grant source = near.allocate(80_000);
    Grant target = far.allocate(80_000);
    Bytes.fill(source.memory(), 1);
    List<RecordedTransfer> puts = new ArrayList<>();
    for (long at = 0; at < 80_000; at += 8) {
      puts.add(connection.add(WRITE, source, at, target.ref(), at, 8));
    }
    connection.finish();
    puts.forEach(RecordedTransfer::assertCompleted);
    Bytes.assertSame(target.memory(), source.memory());
  }

  @Test
  protected void carriesTrafficBothWaysAtOnce() {
    Grant here = near.allocate(8192);
    Grant there = far.allocate(8192);
    Bytes.fill(here.memory().asSlice(0, 4096), 1);
    Bytes.fill(there.memory().asSlice(4096), 2);
    try (var back = new TestConnection(far.device(), near.device())) {
      RecordedTransfer out = connection.add(WRITE, here, 0, there.ref(), 0, 4096);
      RecordedTransfer in = back.add(WRITE, there, 4096, here.ref(), 4096, 4096);
      connection.queue().pump(System.nanoTime());
      back.finish();
      connection.finish();
      out.assertCompleted();
      in.assertCompleted();
    }
    Bytes.assertSame(here.memory(), there.memory());
  }

  @ParameterizedTest
  @CsvSource({"WRITE,0", "WRITE,64", "READ,0", "READ,64"})
  protected void deadHandleHitsNothingThoughItsSlotAndMemoryAreReused(Verb way, int size) {
    Grant dead = far.allocate(64);
    Grant local = near.allocate(size);
    connection.run(way, local, dead.ref()).assertCompleted();
    far.revoke(dead);
    Grant successor = far.grant(dead.memory());
    Bytes.fill((way == WRITE ? local : successor).memory(), 1);
    // Soft-RoCE does not reuse rkeys, as hardware does, so the handle borrows the successor's.
    var reused =
        new GrantRef(dead.slot(), dead.key(), dead.base(), successor.ref().rkey(), 64, false);

    for (GrantRef handle : List.of(dead.ref(), reused)) {
      assertThat(connection.run(way, local, handle).assertFailed(Fault.STALE_HANDLE).touched())
          .isFalse();
    }
    assertThat(successor.slot()).isEqualTo(dead.slot());
    Bytes.assertZero((way == WRITE ? successor : local).memory());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  protected void grantCannotBeWidened(boolean allocated) {
    MemorySegment memory = (allocated ? far.allocate(300) : far.register(300)).memory();
    Grant middle = far.grant(memory.asSlice(100, 100));
    Grant readOnly = far.grant(memory.asReadOnly());
    Grant source = near.allocate(300);
    Bytes.fill(source.memory(), 1);

    List<RecordedTransfer> attempts =
        List.of(
            connection.add(WRITE, source, 0, middle.ref(), 0, 101),
            connection.add(WRITE, source, 0, middle.ref(), -1, 8),
            connection.add(WRITE, source, 0, middle.ref(), Long.MAX_VALUE - 3, 8),
            connection.add(READ, source, 0, middle.ref(), 100, 1),
            connection.add(WRITE, source, 0, readOnly.ref(), 0, 8),
            connection.add(WRITE, source, 0, new GrantRef(-1, 1, 0, 0, 8, false), 0, 8),
            connection.add(
                WRITE, source, 0, new GrantRef(GrantTable.CAPACITY - 1, 0, 0, 0, 8, false), 0, 8));
    connection.finish();

    assertThat(attempts)
        .allSatisfy(
            each -> assertThat(each.failure()).isIn(Fault.ACCESS_DENIED, Fault.STALE_HANDLE));
    Bytes.assertZero(memory);
    connection.run(READ, source, readOnly.ref()).assertCompleted();
    Bytes.assertZero(source.memory());
  }

  @Test
  protected void putsFromReadOnlyMemory() {
    Grant source = near.grant(Bytes.fill(near.register(5000).memory(), 1).asReadOnly());
    Grant target = far.register(5000);
    connection.run(WRITE, source, target.ref()).assertCompleted();
    Bytes.assertSame(target.memory(), source.memory());
  }

  @Test
  protected void oneBadHandleDoesNotFailItsNeighbours() {
    Grant source = near.allocate(800);
    Grant target = far.allocate(800);
    Grant dead = far.allocate(8);
    far.revoke(dead);
    Bytes.fill(source.memory(), 1);
    List<RecordedTransfer> good = new ArrayList<>();
    RecordedTransfer bad = null;
    for (long at = 0; at < 800; at += 8) {
      good.add(connection.add(WRITE, source, at, target.ref(), at, 8));
      if (at == 400) {
        bad = connection.add(WRITE, source, 0, dead.ref(), 0, 8);
      }
    }
    connection.finish();
    bad.assertFailed(Fault.STALE_HANDLE);
    good.forEach(RecordedTransfer::assertCompleted);
    Bytes.assertSame(target.memory(), source.memory());
  }

  @Test
  protected void nothingArrivesThroughReleasedPassiveEnd() {
    Grant source = near.allocate(64);
    Grant target = far.allocate(64);
    Bytes.fill(source.memory(), 1);
    TestNode.release(connection.passive());

    RecordedTransfer put = connection.add(WRITE, source, 0, target.ref(), 0, 64);
    Awaitility.await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              connection.queue().pump(System.nanoTime());
              return connection.queue().link() == null;
            });

    Bytes.assertZero(target.memory());
    assertThat(!put.hasResult() || put.failure() == Fault.TRANSPORT_ERROR).isTrue();
    connection.run(WRITE, source, target.ref()).assertCompleted();
  }

  @Test
  protected void refusesMalformedConnectionInfo() {
    assertThatThrownBy(() -> far.device().accept(new byte[] {1, 2, 3}))
        .isInstanceOf(TransportException.class);
    assertThatThrownBy(
            () ->
                near.device()
                    .dial(TestNode.newPoller())
                    .connect(new byte[0])
                    .toCompletableFuture()
                    .join())
        .hasCauseInstanceOf(TransportException.class);
  }

  @Test
  void revokedGrantIsDeadToPeersWhileItsOwnersOperationStillUsesIt() {
    Grant held = near.allocate(5000);
    Grant other = far.allocate(5000);
    Bytes.fill(other.memory(), 1);
    assertThat(held.tryAcquire()).isTrue();
    try (var back = new TestConnection(far.device(), near.device())) {
      near.device().bar(held);
      var _ = held.revoke();

      back.run(Verb.WRITE, other, held.ref()).assertFailed(Fault.STALE_HANDLE);
      Bytes.assertZero(held.memory());
      connection.run(Verb.READ, held, other.ref()).assertCompleted();
      Bytes.assertSame(held.memory(), other.memory());
    } finally {
      held.release();
    }
  }
}
