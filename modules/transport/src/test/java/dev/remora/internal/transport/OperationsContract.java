package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every device must do beyond plain writes and reads. See {@link DeviceContract}. */
public abstract class OperationsContract extends ConnectedDevices {
  @ParameterizedTest
  @CsvSource({"WRITE,true", "WRITE,false", "READ,true", "READ,false"})
  protected void gathersAndScattersListsOfAnyLength(Verb verb, boolean allocated) {
    long chunk = connection.queue().link().chunkBytes();
    List<Grant> locals = List.of(near.allocate(chunk + 200_000), near.register(chunk + 200_000));
    List<Pieces.Range> ranges = new ArrayList<>();
    long total = 0;
    for (int i = 0; i < 1500; i++) {
      long length = i == 1499 ? chunk + 1 : 1 + i % 90;
      ranges.add(new Pieces.Range(locals.get(i % 2), i * 100L, 3 + total, length));
      total += length;
    }
    Grant remote = allocated ? far.allocate(total + 6) : far.register(total + 6);
    (verb == Verb.WRITE ? locals : List.of(remote))
        .forEach(it -> Bytes.fill(it.memory(), it.key()));

    connection.run(Order.move(verb, new Pieces.Scattered(ranges), remote.ref())).assertCompleted();

    for (Pieces.Range range : ranges) {
      Bytes.assertSame(
          range.local().memory().asSlice(range.localOffset(), range.bytes()),
          remote.memory().asSlice(range.remoteOffset(), range.bytes()));
      if (verb == Verb.READ) {
        Bytes.assertZero(range.local().memory().asSlice(range.localOffset() + range.bytes(), 10));
      }
    }
    if (verb == Verb.WRITE) {
      Bytes.assertZero(remote.memory().asSlice(0, 3));
      Bytes.assertZero(remote.memory().asSlice(3 + total));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  protected void readsRowsAndRefusesOneOutsideTheGrant(boolean allocated) {
    Grant table = allocated ? far.allocate(100_000) : far.register(100_000);
    Bytes.fill(table.memory(), 1);
    long[] offsets = new SplittableRandom(1).longs(2500, 0, 99_000).toArray();
    Grant local = near.allocate(offsets.length * 500L);
    Order rows =
        Order.move(Verb.READ, new Pieces.Rows(local, 0, null, 7, offsets, 500), table.ref());

    connection.run(rows).assertCompleted();

    for (int i = 0; i < offsets.length; i++) {
      Bytes.assertSame(
          local.memory().asSlice(i * 500L, 500), table.memory().asSlice(7 + offsets[i], 500));
    }
    offsets[5] = 99_600;
    assertThat(connection.run(rows).failure()).isIn(Fault.ACCESS_DENIED, Fault.STALE_HANDLE);
  }

  @Test
  protected void atomicsReturnThePreviousValueAndTouchOnlyTheirWord() {
    if (!hasAtomics()) {
      assertLeftToOwner(Verb.FETCH_ADD);
      return;
    }
    Grant words = far.allocate(24);
    List<RecordedTransfer> adds =
        Stream.generate(() -> connection.add(fetchAdd(words, 8, 1L << 33))).limit(100).toList();
    connection.finish();

    assertThat(adds.stream().map(add -> add.previous() >> 33))
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 100).boxed().toList());
    assertThat(connection.run(Order.atomic(Verb.COMPARE_SWAP, words.ref(), 8, 1, 2)).previous())
        .isEqualTo(100L << 33);
    assertThat(
            connection
                .run(Order.atomic(Verb.COMPARE_SWAP, words.ref(), 8, 100L << 33, -5))
                .previous())
        .isEqualTo(100L << 33);
    assertThat(words.memory().toArray(ValueLayout.JAVA_LONG)).containsExactly(0, -5, 0);
  }

  @Test
  protected void atomicsNeedALiveWritableAlignedWord() {
    if (!hasAtomics()) {
      assertLeftToOwner(Verb.COMPARE_SWAP);
      return;
    }
    Grant words = far.allocate(24);
    Grant dead = far.grant(words.memory());
    far.revoke(dead);
    GrantRef readOnly = far.grant(words.memory().asReadOnly()).ref();
    var edited =
        new GrantRef(
            readOnly.slot(),
            readOnly.key(),
            readOnly.base(),
            readOnly.rkey(),
            24,
            false,
            words.ref().nicAtomics());

    for (Order bad :
        List.of(
            fetchAdd(dead, 0, 1),
            fetchAdd(words, 4, 1),
            fetchAdd(words, 24, 1),
            fetchAdd(words, -8, 1),
            Order.atomic(Verb.FETCH_ADD, edited, 0, 1, 0))) {
      RecordedTransfer refused = connection.run(bad);
      assertThat(refused.failure()).isIn(Fault.ACCESS_DENIED, Fault.STALE_HANDLE);
      assertThat(refused.touched()).isFalse();
    }
    Bytes.assertZero(words.memory());
  }

  @Test
  protected void followersSeeWhatTheirLeadersDid() {
    Grant cells = far.allocate(8 * 41);
    Grant relay = near.allocate(8);
    cells.memory().set(ValueLayout.JAVA_LONG, 0, 1000);
    RecordedTransfer last = null;
    for (long at = 0; at < 8 * 40; at += 8) {
      if (hasAtomics()) {
        last = connection.addAfter(last, fetchAdd(cells, at, 1));
      }
      last = connection.addAfter(last, move(Verb.READ, relay, cells, at));
      last = connection.addAfter(last, move(Verb.WRITE, relay, cells, at + 8));
    }
    connection.finish();

    last.assertCompleted();
    assertThat(cells.memory().get(ValueLayout.JAVA_LONG, 8 * 40))
        .isEqualTo(hasAtomics() ? 1040 : 1000);
  }

  @ParameterizedTest
  @CsvSource({"WRITE,0", "READ,0", "WRITE,-1"})
  protected void followersOfAFailedTransferDoNotRun(Verb verb, long offset) {
    Grant counter = far.allocate(8);
    Grant local = near.allocate(8);
    Grant dead = far.allocate(8);
    far.revoke(dead);

    Bytes.fill(local.memory(), 1);
    RecordedTransfer first = connection.add(count(counter, 1));
    RecordedTransfer bad = connection.addAfter(first, move(verb, local, dead, offset));
    RecordedTransfer third = connection.addAfter(bad, count(counter, 10));
    RecordedTransfer fourth = connection.addAfter(third, move(Verb.WRITE, local, counter, 0));
    RecordedTransfer neighbour = connection.add(count(counter, 100));
    connection.finish();

    first.assertCompleted();
    neighbour.assertCompleted();
    assertThat(bad.failure()).isIn(Fault.ACCESS_DENIED, Fault.STALE_HANDLE);
    assertThat(List.of(third, fourth)).allMatch(RecordedTransfer::wasSkipped);
    assertThat(counter.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(hasAtomics() ? 101 : 0);
  }

  private boolean hasAtomics() {
    return connection.queue().link().abilities().atomics() != Abilities.Atomics.NONE;
  }

  /** A link without atomics only reads the counter. */
  private Order count(Grant counter, long delta) {
    return hasAtomics()
        ? fetchAdd(counter, 0, delta)
        : move(Verb.READ, near.allocate(8), counter, 0);
  }

  private void assertLeftToOwner(Verb verb) {
    Grant word = far.allocate(8);
    RecordedTransfer atomic = connection.run(Order.atomic(verb, word.ref(), 0, 0, 1));

    assertThat(atomic.assertFailed(Fault.UNSUPPORTED).touched()).isFalse();
    assertThat(word.ref().nicAtomics()).isFalse();
  }

  private static Order fetchAdd(Grant grant, long offset, long delta) {
    return Order.atomic(Verb.FETCH_ADD, grant.ref(), offset, delta, 0);
  }

  private static Order move(Verb verb, Grant local, Grant remote, long offset) {
    return Order.move(verb, new Pieces.Range(local, 0, offset, 8), remote.ref());
  }
}
