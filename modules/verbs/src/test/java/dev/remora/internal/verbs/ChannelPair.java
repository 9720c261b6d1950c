package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Pending;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Both ends of a channel, which the test's thread owns. Each frame is one repeated byte. */
public final class ChannelPair implements AutoCloseable {
  /** A frame that has arrived. */
  public record Seen(int length, byte value) {}

  public final Channel initiator;
  public final Channel acceptor;
  public final List<Seen> atInitiator = new ArrayList<>();
  public final List<Seen> atAcceptor = new ArrayList<>();
  private final Semaphore wakeUps = new Semaphore(0);

  public ChannelPair(Device from, Device to) {
    Pending<Channel> pending = from.dialChannel(TestNode.newPoller());
    AcceptedChannel accepted = to.acceptChannel(pending.offer(), TestNode.newPoller());
    acceptor = accepted.channel();
    try {
      initiator = pending.connect(accepted.answer()).toCompletableFuture().join();
    } catch (RuntimeException e) {
      acceptor.close();
      throw e;
    }
  }

  /** Commits a frame, and returns false if there is no room. */
  public static boolean tryWrite(Channel channel, Seen frame) {
    long at = channel.claim(frame.length);
    if (at != Channel.NO_ROOM) {
      channel.sendBuffer().asSlice(at, frame.length).fill(frame.value);
      channel.commit();
    }
    return at != Channel.NO_ROOM;
  }

  /** Drives both ends until the condition holds. It never spins, so a lost wake-up fails. */
  public void runUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (step(initiator, atInitiator) + step(acceptor, atAcceptor) == 0) {
        try {
          assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken by an end").isTrue();
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      }
    }
  }

  @Override
  public void close() {
    initiator.close();
    acceptor.close();
  }

  private int step(Channel channel, List<Seen> seen) {
    if (channel.failure() != null) {
      return 0;
    }
    channel.arm(wakeUps::release);
    return channel.progress(
        (buffer, at, length) -> {
          byte value = buffer.get(ValueLayout.JAVA_BYTE, at);
          Bytes.assertSame(
              buffer.asSlice(at, length), MemorySegment.ofArray(new byte[length]).fill(value));
          seen.add(new Seen(length, value));
        });
  }
}
