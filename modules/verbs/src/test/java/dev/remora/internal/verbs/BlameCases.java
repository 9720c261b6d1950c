package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Providers whose error completions name the wrong request. {@link ProvidersTest} runs it. */
class BlameCases {
  @ParameterizedTest
  @ValueSource(strings = {"bnxt_re0", "irdma0"})
  void refusalAmongOthersBlamesNoLiveHandleAndRunsNothingAgain(String device) {
    try (TestNode node = new TestSettings().device(device).node()) {
      assertRefusalAmongOthersIsUnknown(node);
    }
  }

  static void assertRefusalAmongOthersIsUnknown(TestNode node) {
    try (var connection = new TestConnection(node.device(), node.device())) {
      Grant source = node.allocate(8);
      Grant live = node.allocate(16);
      Grant dead = node.allocate(8);
      node.revoke(dead);
      Bytes.fill(source.memory(), 1);

      List<RecordedTransfer> puts =
          List.of(
              connection.add(Verb.WRITE, source, 0, live.ref(), 0, 8),
              connection.add(Verb.WRITE, source, 0, live.ref(), 8, 8),
              connection.add(Verb.WRITE, source, 0, dead.ref(), 0, 8),
              connection.add(Verb.WRITE, source, 0, live.ref(), 8, 8));
      connection.finish();

      Bytes.assertSame(live.memory().asSlice(0, 8), source.memory());
      assertThat(puts)
          .allSatisfy(
              put -> assertThat(put.assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue());
      connection.run(Verb.WRITE, source, live.ref()).assertCompleted();
    }
  }

  @Test
  void atomicBeforeARefusedPutIsAppliedOnce() {
    try (TestNode node = new TestSettings().device("bnxt_re0").node();
        var connection = new TestConnection(node.device(), node.device())) {
      Grant source = node.allocate(8);
      Grant word = node.allocate(8);
      Grant dead = node.allocate(8);
      node.revoke(dead);

      connection.add(Verb.WRITE, source, 0, node.allocate(8).ref(), 0, 8);
      connection.add(Order.atomic(Verb.FETCH_ADD, word.ref(), 0, 1, 0));
      connection.add(Verb.WRITE, source, 0, dead.ref(), 0, 8);
      connection.finish();

      assertThat(word.memory().get(ValueLayout.JAVA_LONG, 0)).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 3 << 20})
  void refusalOfTheOnlyHandleInFlightNamesIt(int bytes) {
    try (TestNode node = new TestSettings().device("bnxt_re0").node();
        var connection = new TestConnection(node.device(), node.device())) {
      Grant dead = node.allocate(bytes);
      node.revoke(dead);

      RecordedTransfer put = connection.run(Verb.WRITE, node.allocate(bytes), dead.ref());

      assertThat(put.assertFailed(Fault.STALE_HANDLE).touched()).isEqualTo(bytes > 8);
    }
  }

  @Test
  void refusedRangeDoesNotMakeItsLiveHandleStale() {
    try (TestNode node = new TestSettings().device("bnxt_re0").node();
        var connection = new TestConnection(node.device(), node.device())) {
      Grant source = node.allocate(8);
      Grant live = node.allocate(8);

      RecordedTransfer inside = connection.add(Verb.WRITE, source, 0, live.ref(), 0, 8);
      connection.add(Verb.WRITE, source, 0, live.ref(), 8, 8);
      connection.finish();

      inside.assertFailed(Fault.TRANSPORT_ERROR);
      connection.run(Verb.WRITE, source, live.ref()).assertCompleted();
    }
  }
}
