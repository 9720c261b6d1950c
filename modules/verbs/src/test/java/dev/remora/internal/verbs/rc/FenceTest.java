package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_FENCE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.verbs.rc.ObservedLink.Request;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Soft-RoCE keeps order without a fence, so this looks at the requests on their way to it. */
@Tag("verbs")
class FenceTest {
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
  void writeIsFencedExactlyWhileAReadBeforeItIsOutstanding() {
    assertThat(names(link.run(link.put(8), link.get(8), link.get(8), link.put(8), link.put(4096))))
        .containsExactly("inline write", "read", "read", "fenced inline write", "fenced write");
    assertThat(names(link.run(link.put(8)))).containsExactly("inline write");
    assertThat(names(link.run(link.put(0), link.put(4096))))
        .containsExactly("read", "fenced write");
  }

  @Test
  void atomicsWaitForReadsAndOnlyFollowersForAtomics() {

    assertThat(names(link.run(link.put(100), link.add(0), link.add(0), link.get(8), link.put(100))))
        .containsExactly("write", "add", "add", "read", "fenced write");
    assertThat(names(link.runInSequence(link.add(0), link.add(0), link.get(8))))
        .containsExactly("add", "fenced add", "fenced read");
    assertThat(names(link.run(link.get(8), link.add(0)))).containsExactly("read", "fenced add");
  }

  @Test
  void followerIsFencedAndNotInlineOnceAReadIsOutstanding() {
    Order put = link.put(8);
    Order get = link.get(8);
    assertThat(names(link.runInSequence(put, get))).containsExactly("inline write", "read");
    assertThat(link.doorbells).hasSize(1);
    assertThat(names(link.runInSequence(get, put))).containsExactly("read", "fenced write");
    assertThat(link.doorbells).hasSize(1);
  }

  @Test
  void followersOfAChunkThatIsRefusedHereNeverBecomeRequests() {
    List<RecordedTransfer> steps =
        ObservedLink.sequence(link.add(0), link.add(4), link.add(0), link.add(4), link.put(8));
    Link before = link.link();

    assertThat(names(link.finish(steps))).containsExactly("add");

    steps.get(0).assertCompleted();
    steps.get(1).assertFailed(Fault.ACCESS_DENIED);
    assertThat(steps.get(1).wasSkipped()).isFalse();
    assertThat(steps.subList(2, 5)).allMatch(RecordedTransfer::wasSkipped);
    assertThat(link.link()).isSameAs(before);
  }

  @Test
  void followerThatIsRefusedHereIsSkippedIfThePeerRefusesItsLeader() {
    List<RecordedTransfer> steps = ObservedLink.sequence(link.add(ObservedLink.BYTES), link.add(4));

    link.finish(steps);

    steps.get(0).assertFailed(Fault.STALE_HANDLE);
    assertThat(steps.get(1).wasSkipped()).isTrue();
  }

  private static List<String> names(List<Request> requests) {
    return requests.stream()
        .map(
            it ->
                (it.has(IBV_SEND_FENCE) ? "fenced " : "")
                    + (it.has(IBV_SEND_INLINE) ? "inline " : "")
                    + switch (it.opcode()) {
                      case IBV_WR_RDMA_READ -> "read";
                      case IBV_WR_RDMA_WRITE -> "write";

                      case IBV_WR_ATOMIC_FETCH_AND_ADD -> "add";
                      default -> "opcode " + it.opcode();
                    })
        .toList();
  }
}
