package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.verbs.ChannelPair.Seen;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a verbs channel does beyond {@link InboxContract}. A send that finds no receive fails. */
public abstract class ChannelContract {
  private TestNode near;
  private TestNode far;
  private ChannelPair pair;

  protected abstract TestSettings settings();

  @BeforeEach
  void connect() {
    near = settings().rnrRetry(0).node();
    far = settings().rnrRetry(0).node();
    pair = new ChannelPair(near.device(), far.device());
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable resource : Arrays.asList(pair, near, far)) {
      if (resource != null) {
        resource.close();
      }
    }
  }

  /** The first lengths are those that mlx5 and hns put into a completion. */
  @Test
  void framesOfAllSizesCrossBothWaysInOrder() {
    int longest = pair.initiator.maxFrameBytes();
    List<Seen> frames =
        IntStream.range(0, 200)
            .mapToObj(i -> new Seen(i < 70 ? i + 1 : longest / (1 + i % 3) - i % 5, (byte) i))
            .toList();
    var forth = new ArrayDeque<>(frames);
    var back = new ArrayDeque<>(frames);

    pair.runUntil(
        () -> {
          writeWhatFits(pair.initiator, forth);
          writeWhatFits(pair.acceptor, back);
          assertThat(pair.initiator.failure()).isNull();
          assertThat(pair.acceptor.failure()).isNull();
          return pair.atAcceptor.size() + pair.atInitiator.size() == 2 * frames.size();
        });

    assertThat(pair.atAcceptor).isEqualTo(frames);
    assertThat(pair.atInitiator).isEqualTo(frames);
  }

  @Test
  void smallFramesShareSendsWhileThePeerDoesNotRead() {
    List<Seen> frames = IntStream.range(0, 300).mapToObj(i -> new Seen(8, (byte) i)).toList();
    for (Seen frame : frames) {
      Cable.soon()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                pair.initiator.progress((_, _, _) -> {});
                return ChannelPair.tryWrite(pair.initiator, frame);
              });
      pair.initiator.flush();
    }

    pair.runUntil(() -> pair.atAcceptor.size() == frames.size());

    assertThat(pair.atAcceptor).isEqualTo(frames);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void peerGetsTheLastFramesAndThenLearnsOfTheClose(boolean initiatorCloses) {
    Channel closing = initiatorCloses ? pair.initiator : pair.acceptor;
    Channel other = initiatorCloses ? pair.acceptor : pair.initiator;
    ChannelPair.tryWrite(pair.initiator, new Seen(1, (byte) 0));
    pair.runUntil(() -> !pair.atAcceptor.isEmpty());
    List<Seen> last = List.of(new Seen(3000, (byte) 1), new Seen(3000, (byte) 2));
    writeWhatFits(closing, new ArrayDeque<>(last));

    closing.close();
    pair.runUntil(() -> other.failure() != null);

    assertThat(initiatorCloses ? pair.atAcceptor : pair.atInitiator)
        .endsWith(last.get(0), last.get(1));
    assertThat(other.failure()).isEqualTo("the peer has closed the connection");
    assertThat(other.claim(1)).isEqualTo(Channel.NO_ROOM);
  }

  @Test
  void closeOfTheDeviceWakesAndFailsItsChannel() {
    var woken = new Semaphore(0);
    pair.initiator.arm(woken::release);

    near.device().close();

    assertThat(woken.tryAcquire()).isTrue();
    pair.initiator.progress((_, _, _) -> {});
    assertThat(pair.initiator.failure()).isEqualTo("the device has been closed");
  }

  @Test
  void malformedOffersAndAnswersAreRefused() {
    assertThatThrownBy(() -> far.device().acceptChannel(new byte[] {3}, 0))
        .hasMessageContaining("malformed");
    assertThatThrownBy(
            () -> near.device().dialChannel(0).connect(new byte[0]).toCompletableFuture().join())
        .hasMessageContaining("malformed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void probeEndsOnlyInAStepOfTheDevicesOwner(boolean ofChannel) throws InterruptedException {
    var ownerWakeUps = new Semaphore(0);
    near.device().watch(ownerWakeUps::release);
    Pending<? extends Carrier> pending =
        ofChannel ? near.device().dialChannel(0) : near.device().dial(0);
    AcceptedChannel accepted = ofChannel ? far.device().acceptChannel(pending.offer(), 0) : null;
    byte[] answer = ofChannel ? accepted.answer() : far.device().accept(pending.offer()).answer();

    var carrier = pending.connect(answer).toCompletableFuture();
    var completedBy = carrier.thenApply(_ -> Thread.currentThread());
    assertThat(carrier).isNotDone();
    while (!carrier.isDone()) {
      assertThat(ownerWakeUps.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
      near.device().serviceEvents();
    }

    assertThat(completedBy).isCompletedWithValue(Thread.currentThread());
    if (carrier.join() instanceof Link link) {
      link.close((_, _, _) -> {});
    } else {
      ((Channel) carrier.join()).close();
      accepted.channel().close();
    }
  }

  @Test
  void closeOfTheDeviceEndsAProbe() {
    near.device().watch(() -> {});
    PendingLink pending = near.device().dial(0);
    var link = pending.connect(far.device().accept(pending.offer()).answer()).toCompletableFuture();
    pair.close();

    near.device().close();

    assertThat(link).isCompletedExceptionally();
  }

  private static void writeWhatFits(Channel channel, Deque<Seen> frames) {
    while (!frames.isEmpty() && ChannelPair.tryWrite(channel, frames.element())) {
      frames.remove();
      channel.flush();
    }
  }
}
