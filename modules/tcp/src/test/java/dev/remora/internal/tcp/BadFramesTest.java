package dev.remora.internal.tcp;

import static dev.remora.internal.tcp.RawPeer.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.ChunkStatus;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a proven peer's wrong frames do to a target: nothing. */
class BadFramesTest {
  private final TestNode node = Loopback.node(Loopback.settings(null));
  private final MemorySegment memory = node.register(3 << 20).memory();
  private final Grant grant = node.grant(memory.asSlice(1 << 20, 1 << 20));
  private RawPeer peer;

  @BeforeEach
  void connect() throws IOException {
    peer = RawPeer.proven(RawPeer.infoOf(node));
  }

  @AfterEach
  void close() throws IOException {
    peer.close();
    node.close();
  }

  private static byte[] ones(int count) {
    byte[] bytes = new byte[count];
    Arrays.fill(bytes, (byte) 1);
    return bytes;
  }

  private void assertUntouchedAndServing(RawPeer by) throws IOException {
    Bytes.assertZero(memory);
    by.send(request(Frames.WRITE, grant.slot(), grant.key(), 0, 1));
    by.send(ones(1));
    by.expect(ChunkStatus.DONE, true);
    assertThat(grant.memory().get(ValueLayout.JAVA_BYTE, 0)).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "1,0,8,STALE",
    "1,0,100000,STALE",
    "0,-1,8,DENIED",
    "0,1048569,8,DENIED",
    "0,1,1048576,DENIED",
    "0,9223372036854775807,8,DENIED",
    "0,1048577,0,DENIED"
  })
  void wrongKeyOrRangeIsRefusedAndTheConnectionServesOn(
      long keyError, long offset, int length, ChunkStatus status) throws IOException {
    peer.send(request(Frames.READ, grant.slot(), grant.key() ^ keyError, offset, length));
    peer.send(request(Frames.WRITE, grant.slot(), grant.key() ^ keyError, offset, length));
    peer.send(ones(length));
    peer.expect(status, false);
    peer.expect(status, false);
    assertUntouchedAndServing(peer);
  }

  @ParameterizedTest
  @CsvSource({
    "1,-1",
    "1,1048577",
    "2,2147483647",
    "0,8",
    "1195725856,8",
    "3,8",
    "4,17",
    "5,8",
    "6,0",
    "7,0"
  })
  void frameThatIsNoRequestEndsItsConnectionAndTheNodeServesOn(int opcode, int length)
      throws IOException {
    peer.send(Arrays.copyOf(request(opcode, grant.slot(), grant.key(), 0, length), 64));
    peer.expectClosed();
    try (RawPeer next = RawPeer.proven(RawPeer.infoOf(node))) {
      assertUntouchedAndServing(next);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "1,0,STALE",
    "0,-8,DENIED",
    "0,4,DENIED",
    "0,1048576,DENIED",
    "0,9223372036854775800,DENIED"
  })
  void atomicOnAWrongWordIsRefusedAndTheConnectionServesOn(
      long keyError, long offset, ChunkStatus status) throws IOException {
    for (int opcode : new int[] {Frames.FETCH_ADD, Frames.COMPARE_SWAP}) {
      peer.send(
          request(opcode, grant.slot(), grant.key() ^ keyError, offset, Frames.OPERANDS_BYTES));
      peer.send(ones(Frames.OPERANDS_BYTES));
      peer.expect(status, false);
    }
    assertUntouchedAndServing(peer);
  }

  @Test
  void peerThatStallsInMidFrameDoesNotDelayRevocationAndWritesNothingAfterIt() throws IOException {
    peer.send(request(Frames.WRITE, grant.slot(), grant.key(), 0, 20_000));
    peer.send(ones(10_000));
    await().until(() -> grant.memory().get(ValueLayout.JAVA_BYTE, 9999) == 1);

    node.revoke(grant);
    peer.send(ones(10_000));

    peer.expect(ChunkStatus.STALE, true);
    Bytes.assertZero(grant.memory().asSlice(10_000));
  }

  @Test
  void peerThatReadsNoRepliesDoesNotDelayRevocationAndSeesNothingWrittenAfterIt()
      throws IOException {
    int reads = 64;
    for (int i = 0; i < reads; i++) {
      peer.send(request(Frames.READ, grant.slot(), grant.key(), 0, 1 << 20));
    }
    ByteBuffer reply = peer.read(Frames.REPLY_BYTES);
    // The kernel may hold on to what was sent, so the target must have copied it.
    node.revoke(grant);
    grant.memory().fill((byte) 1);

    List<ChunkStatus> ends = new ArrayList<>();
    while (true) {
      int code = reply.getInt();
      if (code == Frames.DATA) {
        Bytes.assertZero(MemorySegment.ofBuffer(peer.read(reply.getInt())));
      } else if (ends.add(Frames.statusOf(code)) && ends.size() == reads) {
        break;
      }
      reply = peer.read(Frames.REPLY_BYTES);
    }
    assertThat(ends).isSorted().endsWith(ChunkStatus.STALE);
  }
}
