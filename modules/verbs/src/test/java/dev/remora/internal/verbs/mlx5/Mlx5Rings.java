package dev.remora.internal.verbs.mlx5;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.QpType;
import dev.remora.internal.verbs.TestSettings;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the stand-in sees of the rings. {@link Mlx5Test} runs this. */
class Mlx5Rings {
  /** Four of the largest requests, which have 30 scatter entries. */
  static final int BLOCKS = 32;

  private static final int BYTES = 4096;
  private static final int INLINE_BYTES = 256;

  private final TestNode node = settings().qpType(QpType.MLX5DV).node();
  private final Grant local = node.allocate(BYTES);
  private final Grant remote = node.allocate(BYTES);
  private final TestConnection connection = new TestConnection(node.device(), node.device());

  /** Reads how much one of the stand-in's counters has grown since this was made. */
  private record Count(MemorySegment counter, long start) {
    static Count of(String name) {
      MemorySegment counter =
          SymbolLookup.libraryLookup("libibverbs.so.1", Arena.global())
              .findOrThrow("standin_mlx5_" + name)
              .reinterpret(Long.BYTES);
      return new Count(counter, counter.get(ValueLayout.JAVA_LONG, 0));
    }

    long since() {
      return counter.get(ValueLayout.JAVA_LONG, 0) - start;
    }
  }

  @AfterEach
  void close() {
    connection.close();
    node.close();
  }

  @Test
  void onlyTheSettingTurnsItOn() {
    assertThat(node.device().description()).endsWith(", mlx5dv");
    Count doorbells = Count.of("doorbells");
    try (TestNode auto = settings().node();
        var standard = new TestConnection(auto.device(), node.device())) {
      standard.run(Verb.WRITE, auto.allocate(8), remote.ref()).assertCompleted();
    }
    assertThat(doorbells.since()).isZero();
  }

  @Test
  void batchHasOneDoorbellAndFewCompletions() {
    Count doorbells = Count.of("doorbells");
    Count secondHalf = Count.of("second_half_doorbells");
    Count requests = Count.of("requests");
    Count completions = Count.of("completions");
    for (int batch = 1; batch <= 4; batch++) {
      run(Collections.nCopies(10, range(Verb.WRITE, 8)));
      assertThat(doorbells.since()).isEqualTo(batch);
    }
    assertThat(secondHalf.since()).isEqualTo(2);
    assertThat(requests.since()).isEqualTo(40);
    assertThat(completions.since()).isEqualTo(12);
  }

  @Test
  void onlyAWriteThatFollowsAReadIsFenced() {
    Count fenced = Count.of("fenced");
    run(List.of(range(Verb.WRITE, 8), range(Verb.READ, 8), range(Verb.WRITE, 8)));
    assertThat(fenced.since()).isZero();
    RecordedTransfer write =
        connection.addAfter(connection.add(range(Verb.READ, 8)), range(Verb.WRITE, 8));
    connection.finish();
    write.assertCompleted();
    assertThat(fenced.since()).isOne();
  }

  @Test
  void inlineBytesOfEachLengthGoOnAtTheRingsStart() {
    Count inline = Count.of("inline");
    Count wrapped = Count.of("wrapped_inline");
    for (int length = 1; length <= INLINE_BYTES + 1; length++) {
      Bytes.fill(local.memory(), length);
      run(List.of(range(Verb.WRITE, length)));
      Bytes.assertSame(remote.memory().asSlice(0, length), local.memory().asSlice(0, length));
      Bytes.assertZero(remote.memory().asSlice(length));
    }
    assertThat(inline.since()).isEqualTo(INLINE_BYTES);
    assertThat(wrapped.since()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"WRITE,90,wrapped", "READ,90,wrapped", "WRITE,7,wrapped_inline"})
  void listsGoOnAtTheRingsStart(Verb verb, long bytes, String counter) {
    Count wrapped = Count.of(counter);
    for (int round = 0; round < 120; round++) {
      int count = 1 + round % 30;
      Bytes.fill((verb == Verb.WRITE ? local : remote).memory(), round);
      run(List.of(list(verb, count, bytes)));
      for (long i = 0; i < count; i++) {
        Bytes.assertSame(
            remote.memory().asSlice(bytes * i, bytes), local.memory().asSlice(100 * i, bytes));
      }
    }
    assertThat(wrapped.since()).isPositive();
  }

  @Test
  void fullRingHoldsWorkBackUntilCompletionsFreeIt() {
    Count doorbells = Count.of("doorbells");
    Count requests = Count.of("requests");
    run(Collections.nCopies(4, list(Verb.WRITE, 30, 90)));
    assertThat(doorbells.since()).isOne();
    run(Collections.nCopies(5, list(Verb.WRITE, 30, 90)));
    assertThat(doorbells.since()).isEqualTo(3);
    assertThat(requests.since()).isEqualTo(9);
  }

  @Test
  void countersOutlastSixteenBitsAndCompletionsManyLaps() {
    Count laps = Count.of("laps");
    Count events = Count.of("events");
    Count requests = Count.of("requests");
    int count = (1 << 16) / 8 + 100;
    run(Collections.nCopies(count, list(Verb.WRITE, 30, 90)));
    assertThat(requests.since()).isEqualTo(count);
    assertThat(laps.since()).isGreaterThan(2);
    assertThat(events.since()).as("events, whose sequence number has two bits").isGreaterThan(4);
  }

  @Test
  void failureNamesItsSyndrome() {
    TestNode.release(connection.passive());
    Link link = connection.queue().link();
    assertThat(connection.run(range(Verb.WRITE, 8)).failure()).isNotNull();
    assertThat(link.failure()).contains("RETRY_EXC", "syndrome 0x15", "vendor error 0x88");
  }

  private static TestSettings settings() {
    return new TestSettings().maxInlineBytes(INLINE_BYTES);
  }

  private void run(List<Order> orders) {
    List<RecordedTransfer> transfers = orders.stream().map(connection::add).toList();
    connection.finish();
    transfers.forEach(RecordedTransfer::assertCompleted);
  }

  private Order range(Verb verb, long bytes) {
    return Order.move(verb, new Pieces.Range(local, 0, 0, bytes), remote.ref());
  }

  private Order list(Verb verb, int count, long bytes) {
    List<Pieces.Range> ranges =
        LongStream.range(0, count)
            .mapToObj(i -> new Pieces.Range(local, 100 * i, bytes * i, bytes))
            .toList();
    return Order.move(verb, new Pieces.Scattered(ranges), remote.ref());
  }
}
