package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_OP_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.raw.DatagramVerbs;
import dev.remora.internal.verbs.raw.IbvSendWr;
import dev.remora.internal.verbs.raw.StructArray;
import dev.remora.internal.verbs.raw.WrCalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The stand-in EFA must refuse what the real one does, or passing on it shows little. {@link
 * EfaTest} runs it.
 */
class EfaRefusalCases {
  private static final int BYTES = 1 << 20;
  private static final int EINVAL = 22;
  private static final int LOC_LEN_ERR = 1;
  private static final int REM_INV_RD_REQ_ERR = 15;

  private final Nic nic = new TestSettings().nic();
  private final AddressHandles handles = new AddressHandles(nic.domain());
  private final SrdEnd near = end();
  private final SrdEnd far = end();

  @AfterEach
  void close() {
    near.close();
    far.close();
    nic.close();
  }

  @Test
  void hasNoReliableConnectionsAndNoAtomics() {
    MemorySegment word = Arena.ofAuto().allocate(8);

    assertThatThrownBy(
            () ->
                QueuePair.create(nic.domain(), near.watched().completions(), QueuePair.Shape.LEAST))
        .hasMessageContaining("ibv_create_qp");
    assertThatThrownBy(
            () ->
                MemoryRegion.register(
                    nic.domain(),
                    word,
                    word.address(),
                    IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_ATOMIC))
        .hasMessageContaining("ibv_reg_mr");
  }

  @Test
  void refusesPostSendAndRequestsThatAreNotSignalled() {
    long queuePair = near.queuePair().address();
    var request = new StructArray(IbvSendWr.TYPE, 2);
    var calls = new WrCalls(DatagramVerbs.qpToQpEx(queuePair));

    calls.start();
    calls.label(1, 0);
    calls.send(0);

    assertThat(calls.complete()).isEqualTo(EINVAL);
    assertThat(nic.context().dataPath().postSend(queuePair, request.at(0), request.at(1)))
        .isEqualTo(EINVAL);
  }

  @Test
  void servesOnlyWithTheRightQkeyAndUpToItsSizes() {
    EfaEndpoint peer = far.endpoint();
    Requests requests = near.connect(peer);

    assertThat(read(requests, peer.rdmaBytes())).isEqualTo(IBV_WC_SUCCESS);
    assertThat(read(requests, peer.rdmaBytes() + 1)).isEqualTo(LOC_LEN_ERR);
    requests.send(0, 0).local(near.region(), 0, nic.port().address().state().maxMessageBytes() + 1);
    assertThat(status(requests)).isEqualTo(LOC_LEN_ERR);
    AddressHandle handle = handles.acquire(1, peer.gid());
    try {
      var wrongKey = new Requests.Destination(handle, peer.queuePair(), peer.qkey() ^ 1);
      assertThat(read(new Requests(near.queuePair(), wrongKey), 1)).isEqualTo(REM_INV_RD_REQ_ERR);
    } finally {
      handles.release(peer.gid());
    }
  }

  @Test
  void servesOnlyPeersThatItHasAnAddressHandleFor() {
    try (TestNode other = new TestSettings().device("efa_1").node()) {
      PendingLink stranger = other.device().dial(TestNode.newPoller());

      assertThatThrownBy(
              () -> stranger.connect(far.endpoint().toBytes()).toCompletableFuture().join())
          .hasMessageContaining("status " + IBV_WC_REM_OP_ERR);
    }
  }

  private SrdEnd end() {
    return new SrdEnd(
        nic, EfaLimits.of(nic), handles, new SrdEnd.Size(1, 1, BYTES), IBV_ACCESS_REMOTE_READ);
  }

  private int read(Requests requests, long length) {
    requests.read(0, far.region().rkey(), far.region().iova()).local(near.region(), 0, length);
    return status(requests);
  }

  private int status(Requests requests) {
    assertThat(requests.ringDoorbell()).isZero();
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> near.watched().completions().poll() == 1);
    return near.watched().completions().status(0);
  }
}
