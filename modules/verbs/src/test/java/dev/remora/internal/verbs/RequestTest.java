package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_SEND_WITH_IMM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.ObservedLink.Request;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What work becomes, where the bytes that arrive do not tell. */
@Tag("verbs")
class RequestTest {
  private ObservedLink link;

  @BeforeEach
  void connect() throws ReflectiveOperationException {
    link = new ObservedLink();
  }

  @AfterEach
  void close() {
    if (link != null) {
      link.close();
    }
  }

  @Test
  void batchIsOneChainInWhichFewRequestsAreSignalled() {
    List<Request> requests = link.run(Collections.nCopies(10, link.put(8)).toArray(Order[]::new));

    assertThat(link.doorbells).hasSize(1);
    assertThat(IntStream.range(0, 10).filter(i -> requests.get(i).has(IBV_SEND_SIGNALED)))
        .containsExactly(3, 7, 9);
  }

  @Test
  void requestIsSignalledIfTheNextMayWaitForAReceive() {
    Order put = link.put(8);
    assertThat(link.run(put, put, Order.send(link.local, 0, 8)))
        .map(it -> it.has(IBV_SEND_SIGNALED))
        .containsExactly(false, true, true);
    assertThat(link.run(put, put, put.withImmediate(1)))
        .map(it -> it.has(IBV_SEND_SIGNALED))
        .containsExactly(false, true, true);
  }

  @Test
  void listsBecomeScatterEntriesUnlessAWriteFitsInline() {
    assertThat(link.link().abilities())
        .isEqualTo(new Abilities(30, 1, Abilities.Atomics.NIC, true, true, true));
    Bytes.fill(link.local.memory(), 1);

    assertThat(link.run(list(Verb.WRITE, 70, 20)))
        .extracting(Request::ranges)
        .containsExactly(30, 30, 10);
    assertThat(link.run(list(Verb.READ, 31, 1))).extracting(Request::ranges).containsExactly(30, 1);
    assertThat(link.run(list(Verb.WRITE, 5, 13))).noneMatch(it -> it.has(IBV_SEND_INLINE));
    assertThat(link.run(list(Verb.WRITE, 4, 16)))
        .singleElement()
        .matches(it -> it.has(IBV_SEND_INLINE));
    for (long i = 0; i < 4; i++) {
      Bytes.assertSame(
          link.remote.memory().asSlice(16 * i, 16), link.local.memory().asSlice(50 * i, 16));
    }
  }

  @Test
  void sendIsInlineIfItFitsAndHasNoEntryIfItIsEmpty() {
    assertThat(
            link.run(
                Order.send(link.local, 0, 64),
                Order.send(link.local, 0, 65),
                Order.send(Grant.NONE, 0, 0)))
        .map(it -> it.ranges() + (it.has(IBV_SEND_INLINE) ? " inline" : ""))
        .containsExactly("1 inline", "1", "0");
  }

  @Test
  void immediateIsInNetworkOrderAndRidesOnItsRequest() {
    List<Request> requests =
        link.run(
            Order.send(link.local, 0, 8).withImmediate(0x80010203),
            list(Verb.WRITE, 3, 40).withImmediate(0x80010203));

    assertThat(requests)
        .extracting(Request::opcode)
        .containsExactly(IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE_WITH_IMM);
    assertThat(requests).extracting(Request::immediate).containsOnly("80010203");
  }

  private Order list(Verb verb, int count, long bytes) {
    List<Pieces.Range> ranges =
        LongStream.range(0, count)
            .mapToObj(i -> new Pieces.Range(link.local, 50 * i, bytes * i, bytes))
            .toList();
    return Order.move(verb, new Pieces.Scattered(ranges), link.remote.ref());
  }
}
