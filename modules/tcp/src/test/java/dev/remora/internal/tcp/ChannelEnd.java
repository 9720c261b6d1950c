package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.spi.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Polls one end of a channel. It never spins, so a lost wake-up fails the test. */
final class ChannelEnd implements AutoCloseable {
  final Channel channel;

  /** The length of each frame that has arrived. */
  final List<Integer> lengths = new ArrayList<>();

  final Semaphore wakeUps = new Semaphore(0);

  ChannelEnd(Channel channel) {
    this.channel = channel;
  }

  /** Returns false if there is no room. */
  boolean trySend(int length) {
    if (channel.claim(length) == Channel.NO_ROOM) {
      return false;
    }
    channel.commit();
    channel.flush();
    return true;
  }

  int progress() {
    return channel.progress((_, _, length) -> lengths.add(length));
  }

  void runUntil(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      assertThat(channel.failure()).isNull();
      channel.arm(wakeUps::release);
      if (progress() == 0) {
        awaitWakeUp();
      }
    }
  }

  void awaitWakeUp() throws InterruptedException {
    assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken by the channel").isTrue();
  }

  String awaitFailure() throws InterruptedException {
    runUntil(() -> channel.failure() != null);
    return channel.failure();
  }

  @Override
  public void close() {
    channel.close();
  }
}
