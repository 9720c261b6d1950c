package dev.remora.internal.shm;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.shm.ring.ChannelAnswer;
import dev.remora.internal.shm.ring.RingFile;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.FrameRing;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Pending;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShmInboxTest extends InboxContract {
  private static final Channel.Frames NO_FRAMES =
      (_, _, length) -> {
        throw new AssertionError("a frame of " + length + " bytes");
      };

  private final Footprint before = Footprint.now();
  private final List<Channel> ends = new ArrayList<>();

  private record Connection(Channel dialer, Channel acceptor, ChannelAnswer answer) {}

  @Override
  protected Availability open(GrantTable grants) {
    return ShmDevice.open();
  }

  @AfterEach
  @Override
  protected void close() throws Exception {
    ends.forEach(Channel::close);
    super.close();
    assertThat(Footprint.now()).isEqualTo(before);
  }

  @Test
  void messagesOfAnyLengthWrapAroundTheRing() {
    int most = 512 << 10;
    Grant source = source(most + 100);
    var random = new SplittableRandom(1);
    var large = new TestInbox(most);
    large.post(100);
    int[] lengths =
        IntStream.range(0, 100).map(_ -> random.nextInt(most >> random.nextInt(8))).toArray();
    for (int i = 0; i < lengths.length; i++) {
      sender.add(large, source, i, lengths[i], OptionalInt.empty());
    }

    sender.finish();

    for (int i = 0; i < lengths.length; i++) {
      Bytes.assertSame(large.next().bytes(), source.memory().asSlice(i, lengths[i]));
    }
  }

  @ParameterizedTest
  @CsvSource({"-2,16", "0,16", "9,16", "32769,65536", "2147483647,16", "8,-16", "8,262160"})
  void wrongLengthOrPositionInTheRingEndsItsChannelAlone(int length, long written)
      throws IOException {
    Connection damaged = connection();
    RingFile rings = RingFile.mapOf(damaged.answer());
    MemorySegment ring = rings.toAcceptor().memory();
    ring.set(JAVA_INT, FrameRing.LAYOUT.byteOffset(groupElement("data")), length);
    ring.set(JAVA_LONG, FrameRing.LAYOUT.byteOffset(groupElement("written")), written);
    rings.unmap();

    damaged.acceptor().progress(NO_FRAMES);

    assertThat(damaged.acceptor().failure()).contains("damaged");
    damaged.acceptor().close();
    damaged.dialer().progress(NO_FRAMES);
    assertThat(damaged.dialer().failure()).contains("closed the connection");
    inbox.post(1);
    sender.signal(inbox, 1);
    sender.finish();
    assertThat(inbox.next().immediate()).hasValue(1);
  }

  @Test
  void closedDeviceFailsBothEnds() {
    Connection connection = connection();

    far.device().close();

    for (Channel end : List.of(connection.dialer(), connection.acceptor())) {
      new Sleeper().runUntil(end, () -> end.progress(NO_FRAMES), () -> end.failure() != null);
      assertThat(end.failure()).contains("device has been closed");
    }
  }

  @Test
  void offersOfTheOtherKindAreRefused() {
    assertThatThrownBy(() -> far.device().accept(near.device().dialChannel(0).offer()))
        .isInstanceOf(TransportException.class);
    assertThatThrownBy(() -> far.device().acceptChannel(near.device().dial(0).offer(), 0))
        .isInstanceOf(TransportException.class);
  }

  @Test
  void answerToAnotherOfferIsRefused() {
    byte[] answer = connection().answer().toBytes();

    assertThatThrownBy(near.device().dialChannel(0).connect(answer).toCompletableFuture()::join)
        .hasMessageContaining("another offer");
  }

  @Test
  void answerOfClosedEndIsRefused() {
    Pending<Channel> pending = near.device().dialChannel(0);
    AcceptedChannel accepted = far.device().acceptChannel(pending.offer(), 0);
    accepted.channel().close();

    assertThatThrownBy(pending.connect(accepted.answer()).toCompletableFuture()::join)
        .hasMessageContaining("cannot reach the peer");
  }

  @Test
  void channelsCostNoThreads() {
    long threads = Footprint.now().threads();

    for (int i = 0; i < 30; i++) {
      connection();
    }

    assertThat(Footprint.now().threads()).isEqualTo(threads);
  }

  private Connection connection() {
    Pending<Channel> pending = near.device().dialChannel(0);
    AcceptedChannel accepted = far.device().acceptChannel(pending.offer(), 0);
    ends.add(accepted.channel());
    ends.add(pending.connect(accepted.answer()).toCompletableFuture().join());
    return new Connection(
        ends.getLast(), accepted.channel(), ChannelAnswer.fromBytes(accepted.answer()));
  }
}
