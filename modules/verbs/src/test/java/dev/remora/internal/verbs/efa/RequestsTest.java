package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPT_RC;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Receives;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.raw.VerbsContextTail;
import dev.remora.internal.verbs.rc.UnconnectedQueuePair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the code that posts on an EFA against a real provider, on reliable connections. */
@Tag("verbs")
class RequestsTest {
  private static final int BYTES = 20_000;

  private final Undo made = new Undo();
  private Nic nic;
  private End near;
  private End far;
  private Requests requests;

  private record End(CompletionQueue completions, QueuePair queuePair, MemoryRegion region) {}

  private record Completion(long id, int status, int immediate, int bytes) {}

  @BeforeEach
  void connect() {
    nic = new TestSettings().nic();
    near = end(1L << 40);
    far = end(2L << 40);
    var from = new UnconnectedQueuePair(near.queuePair, nic, 0);
    var to = new UnconnectedQueuePair(far.queuePair, nic, nic.peerAccess());
    to.connect(from.endpoint());
    from.connect(to.endpoint());
    requests = new Requests(near.queuePair, null);
  }

  @AfterEach
  void close() {
    made.close();
    if (nic != null) {
      nic.close();
    }
  }

  @Test
  void writeAndReadShareADoorbellAndEachHasItsCompletion() {
    Bytes.fill(near.region.memory().asSlice(0, 9000), 1);
    Bytes.fill(far.region.memory().asSlice(10_000), 2);

    requests.write(1L << 33, far.region.rkey(), far.region.iova() + 7).local(near.region, 0, 9000);
    requests
        .read(2, far.region.rkey(), far.region.iova() + 10_000)
        .local(near.region, 10_000, 10_000);
    assertThat(requests.ringDoorbell()).isZero();

    assertThat(take(near, 2)).extracting(Completion::id).containsExactly(1L << 33, 2L);
    Bytes.assertSame(far.region.memory().asSlice(7, 9000), near.region.memory().asSlice(0, 9000));
    Bytes.assertZero(far.region.memory().asSlice(9007, 993));
    Bytes.assertSame(near.region.memory().asSlice(10_000), far.region.memory().asSlice(10_000));
  }

  @Test
  void sendsBringTheirBytesAndImmediatesToReceives() {
    Bytes.fill(near.region.memory(), 1);
    var receives = new Receives(nic.context(), far.queuePair, far.region);
    assertThat(receives.post(5, 0, 2048)).isZero();
    assertThat(receives.post(6, 2048, 2048)).isZero();

    requests.send(1, 0x80010203).local(near.region, 0, 2048);
    assertThat(requests.ringDoorbell()).isZero();
    requests.send(2, 0).local(near.region, 2048, 1);
    assertThat(requests.ringDoorbell()).isZero();

    assertThat(take(far, 2))
        .containsExactly(
            new Completion(5, IBV_WC_SUCCESS, 0x80010203, 2048),
            new Completion(6, IBV_WC_SUCCESS, 0, 1));
    Bytes.assertSame(far.region.memory().asSlice(0, 2049), near.region.memory().asSlice(0, 2049));
  }

  @Test
  void refusedRequestEndsWithItsId() {
    requests.read(9, far.region.rkey(), far.region.iova() + BYTES).local(near.region, 0, 1);
    assertThat(requests.ringDoorbell()).isZero();

    Completion refusal = take(near, 1).getFirst();
    assertThat(refusal.id).isEqualTo(9);
    assertThat(refusal.status).isEqualTo(IBV_WC_REM_ACCESS_ERR);
  }

  private End end(long iova) {
    Arena arena = Arena.ofAuto();
    CompletionQueue completions = made.add(new CompletionQueue(nic.context(), 8, null));
    MemorySegment attr = Requests.attributes(arena, IBV_QPT_RC, nic.domain(), completions, 4, 4);
    long address = VerbsContextTail.createQp(nic.context().address(), attr);
    assertThat(address).as("the result of create_qp_ex").isNotZero();
    return new End(
        completions,
        made.add(new QueuePair(address, QueuePair.Shape.LEAST, nic.domain(), completions)),
        made.add(
            MemoryRegion.register(
                nic.domain(),
                arena.allocate(BYTES, 1 << 16),
                iova,
                IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)));
  }

  private static List<Completion> take(End end, int count) {
    List<Completion> taken = new ArrayList<>();
    CompletionQueue queue = end.completions;
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              for (int i = 0, polled = queue.poll(); i < polled; i++) {
                taken.add(
                    new Completion(
                        queue.requestId(i),
                        queue.status(i),
                        queue.immediate(i),
                        queue.receivedBytes(i)));
              }
              return taken.size() >= count;
            });
    return taken;
  }
}
