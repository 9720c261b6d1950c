package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.spi.Channel;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** Drives one end of a channel, and sleeps whenever it is idle, so that a lost wake-up shows. */
final class Sleeper {
  private final Semaphore wakeUps = new Semaphore(0);

  void wake() {
    wakeUps.release();
  }

  void runUntil(Channel channel, IntSupplier pump, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      channel.arm(this::wake);
      if (pump.getAsInt() == 0 && !condition.getAsBoolean()) {
        awaitWakeUp();
      }
    }
  }

  void awaitWakeUp() {
    try {
      assertThat(wakeUps.tryAcquire(1, TimeUnit.MINUTES)).as("woken by the channel").isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
