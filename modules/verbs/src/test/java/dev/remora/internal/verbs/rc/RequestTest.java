package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.rc.ObservedLink.Request;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What chunks become, where the bytes that arrive do not tell. */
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
  void listsBecomeScatterEntriesUnlessAWriteFitsInline() {
    assertThat(link.link().abilities())
        .isEqualTo(new Abilities(30, 1, Abilities.Atomics.NIC, true, true));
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

  private Order list(Verb verb, int count, long bytes) {
    List<Pieces.Range> ranges =
        LongStream.range(0, count)
            .mapToObj(i -> new Pieces.Range(link.local, 50 * i, bytes * i, bytes))
            .toList();
    return Order.move(verb, new Pieces.Scattered(ranges), link.remote.ref());
  }
}
