package dev.remora.internal.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.Offer;
import dev.remora.internal.tcp.frames.ChannelFrames;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.tcp.frames.Responder;
import dev.remora.internal.transport.Golden;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each end of the protocol against the golden bytes of the other. */
class GoldenFramesTest {
  private static final Golden GOLDEN = new Golden("tcp.txt");
  private static final GrantRef FAR = new GrantRef(1, 0x0102030405060708L, 0, 0, 16, false);
  private static final long WORD = 0x0707070707070707L;
  private static final ConnectionInfo INFO =
      new ConnectionInfo("host", 65_000, "name", new UUID(1, 2), new UUID(3, 4), new UUID(5, 6));

  private final GrantTable grants = new GrantTable();
  private final Grant near =
      grants.add(Arena.ofAuto().allocateFrom(JAVA_BYTE, new byte[] {10, 11, 12}));
  private final Grant far = grants.add(Arena.ofAuto().allocate(16, 8).fill((byte) 7));
  private final Pipe pipe = new Pipe(ByteBuffer.allocate(100), ByteBuffer.allocate(100), () -> 100);
  private final Responder responder = new Responder(grants, pipe.otherEnd());

  @Test
  void theHandshakeIsReadAndWritten() {
    GOLDEN.assertHolds("offer-link", new Offer(false, false), Offer::fromBytes, Offer::toBytes);
    GOLDEN.assertHolds("offer-tls", new Offer(true, false), Offer::fromBytes, Offer::toBytes);
    GOLDEN.assertHolds("offer-channel", new Offer(false, true), Offer::fromBytes, Offer::toBytes);
    GOLDEN.assertHolds("answer", INFO, ConnectionInfo::fromBytes, ConnectionInfo::toBytes);
    assertThat(INFO.preamble()).isEqualTo(ByteBuffer.wrap(GOLDEN.bytes("preamble")));
    assertThat(ConnectionInfo.bytesOf(INFO.password()))
        .isEqualTo(ByteBuffer.wrap(GOLDEN.bytes("password")));
  }

  @Test
  void laterFieldsOfAnOfferOrAnswerAreIgnored() {
    assertThat(Offer.fromBytes(withLaterField("offer-tls"))).isEqualTo(new Offer(true, false));
    assertThat(ConnectionInfo.fromBytes(withLaterField("answer"))).isEqualTo(INFO);
  }

  @Test
  void aWriteLands() throws IOException {
    exchange("write", Order.move(Verb.WRITE, new Pieces.Range(near, 0, 8, 3), FAR));

    assertThat(bytesOf(far, 8)).containsExactly(10, 11, 12);
  }

  @Test
  void aReadBringsItsBytes() throws IOException {
    exchange("read", Order.move(Verb.READ, new Pieces.Range(near, 0, 8, 3), FAR));

    assertThat(bytesOf(near, 0)).containsExactly(7, 7, 7);
  }

  @Test
  void aFetchAddGivesThePreviousValue() throws IOException {
    var transfer = exchange("fetch-add", Order.atomic(Verb.FETCH_ADD, FAR, 8, 2, 0));

    assertThat(transfer.previous()).isEqualTo(WORD);
    assertThat(far.memory().get(JAVA_LONG, 8)).isEqualTo(WORD + 2);
  }

  @Test
  void aCompareSwapStoresItsUpdate() throws IOException {
    var transfer = exchange("compare-swap", Order.atomic(Verb.COMPARE_SWAP, FAR, 8, WORD, -2));

    assertThat(transfer.previous()).isEqualTo(WORD);
    assertThat(far.memory().get(JAVA_LONG, 8)).isEqualTo(-2);
  }

  @Test
  void aChannelFrameHasItsLengthInFront() throws IOException {
    var sender = new ChannelFrames(pipe);
    long at = sender.claim(3);
    MemorySegment.copy(near.memory(), 0, sender.sendBuffer(), at, 3);
    sender.commit();
    sender.flush();
    assertThat(contentOf(pipe.outgoing)).isEqualTo(GOLDEN.bytes("channel-frame"));

    List<byte[]> frames = new ArrayList<>();
    new ChannelFrames(pipe.otherEnd())
        .progress(
            (buffer, offset, length) ->
                frames.add(buffer.asSlice(offset, length).toArray(JAVA_BYTE)));
    assertThat(frames).containsExactly(new byte[] {10, 11, 12});
  }

  @Test
  void anOfferOrAnswerOfVersionOneIsRefusedByName() {
    assertThatThrownBy(() -> Offer.fromBytes(GOLDEN.bytes("offer-version-1")))
        .hasMessageContaining("another version");
    assertThatThrownBy(() -> ConnectionInfo.fromBytes(GOLDEN.bytes("answer-version-1")))
        .hasMessageContaining("another version");
  }

  @ParameterizedTest
  @EnumSource(names = {"STALE", "DENIED", "BAD_MEMORY", "OUT_OF_REACH"})
  void aRefusalKeepsItsCode(ChunkStatus status) throws IOException {
    int code = ByteBuffer.wrap(GOLDEN.bytes(status.name())).getInt();

    assertThat(Frames.statusOf(code)).isEqualTo(status);
    assertThat(Frames.codeOf(status)).isEqualTo(code);
  }

  private RecordedTransfer exchange(String name, Order order) throws IOException {
    var queue = new TransferQueue(0, false, null);
    var transfer = new RecordedTransfer(order, 1);
    queue.attach(new PipeLink(pipe));
    queue.add(transfer);

    queue.pump(0);
    assertThat(contentOf(pipe.outgoing)).isEqualTo(GOLDEN.bytes(name));
    // A live grant's key is random. It follows the opcode and the slot.
    pipe.outgoing.putLong(2 * Integer.BYTES, far.key());
    responder.serve();
    assertThat(contentOf(pipe.incoming)).isEqualTo(GOLDEN.bytes(name + "-reply"));
    queue.pump(0);
    transfer.assertCompleted();
    return transfer;
  }

  private static byte[] contentOf(ByteBuffer buffer) {
    byte[] content = new byte[buffer.position()];
    buffer.get(0, content);
    return content;
  }

  private static byte[] bytesOf(Grant grant, long offset) {
    return grant.memory().asSlice(offset, 3).toArray(JAVA_BYTE);
  }

  private static byte[] withLaterField(String name) {
    byte[] golden = GOLDEN.bytes(name);
    return Arrays.copyOf(golden, golden.length + Long.BYTES);
  }
}
