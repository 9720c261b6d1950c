package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.ConnectedDevices;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Gets beside puts and atomics on one link. {@link ProvidersTest} runs it. */
class MixedTrafficCases extends ConnectedDevices {
  private static final int SLOW_BYTES = 999;

  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().device("mlx5_0").open();
  }

  @Test
  void independentOperationsCarryNoFence() {
    Grant word = far.allocate(8);
    long before = StandInFabric.fencedRequests();
    List<RecordedTransfer> all = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      all.addAll(
          List.of(
              move(Verb.READ, 8), move(Verb.WRITE, 8), add(word), move(Verb.WRITE, 0), add(word)));
    }
    connection.finish();

    all.forEach(RecordedTransfer::assertCompleted);
    assertThat(StandInFabric.fencedRequests() - before).isZero();
  }

  @Test
  void putDoesNotWaitForASlowGet() {
    RecordedTransfer get = move(Verb.READ, SLOW_BYTES);
    RecordedTransfer put = move(Verb.WRITE, 8);
    try (var _ = StandInFabric.stall(SLOW_BYTES)) {
      connection.queue().pump(System.nanoTime());

      put.assertCompleted();
      assertThat(get.hasResult()).isFalse();
    }
    connection.finish();
    get.assertCompleted();
  }

  @Test
  void readThatFlushesWritesStaysBehindASlowPut() {
    RecordedTransfer put = move(Verb.WRITE, SLOW_BYTES);
    RecordedTransfer flush = move(Verb.READ, 1);
    flush.flushWrites();
    try (var _ = StandInFabric.stall(SLOW_BYTES)) {
      connection.queue().pump(System.nanoTime());

      assertThat(flush.hasResult()).isFalse();
    }
    connection.finish();
    put.assertCompleted();
    flush.assertCompleted();
  }

  @Test
  void atomicsBehindARefusedGetAreAppliedOnce() {
    Grant word = far.allocate(8);
    RecordedTransfer stale = moveWithDeadHandle(Verb.READ);
    List<RecordedTransfer> adds = List.of(add(word), add(word));
    connection.finish();

    stale.assertFailed(Fault.STALE_HANDLE);
    assertThat(adds).extracting(RecordedTransfer::previous).containsExactly(0L, 1L);
    assertThat(word.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  void refusalLetsWhatIsInFlightTheOtherWayFinish(Verb slowVerb) {
    RecordedTransfer slow = move(slowVerb, SLOW_BYTES);
    RecordedTransfer stale = moveWithDeadHandle(slowVerb == Verb.READ ? Verb.WRITE : Verb.READ);
    try (var _ = StandInFabric.stall(SLOW_BYTES)) {
      connection.queue().pump(System.nanoTime());

      var woken = new AtomicBoolean();
      connection.queue().link().arm(() -> woken.set(true));
      assertThat(connection.queue().pump(System.nanoTime())).isZero();
      assertThat(woken).as("a wake-up, which would make the owner spin").isFalse();
    }
    connection.finish();

    slow.assertCompleted();
    assertThat(stale.assertFailed(Fault.STALE_HANDLE).touched()).isFalse();
  }

  private RecordedTransfer move(Verb verb, int bytes) {
    return connection.add(verb, near.allocate(bytes), 0, far.allocate(bytes).ref(), 0, bytes);
  }

  private RecordedTransfer moveWithDeadHandle(Verb verb) {
    Grant dead = far.allocate(8);
    far.revoke(dead);
    return connection.add(verb, near.allocate(8), 0, dead.ref(), 0, 8);
  }

  private RecordedTransfer add(Grant word) {
    return connection.add(Order.atomic(Verb.FETCH_ADD, word.ref(), 0, 1, 0));
  }
}
