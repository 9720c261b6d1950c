package dev.remora.internal.benchmarks.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.benchmarks.pair.Operation;
import org.junit.jupiter.api.Test;

class PayloadsTest {
  @Test
  void anyChangedByteOrOtherNumberOfASmallMessageIsNoticed() {
    var traffic = new Traffic(Operation.BUSY, 100, 1);
    byte[] message = message(traffic, 5);
    var receiver = new Payloads(traffic);

    assertThat(receiver.isIntact(message, 5)).isTrue();
    assertThat(receiver.isIntact(message, 6)).isFalse();
    for (int at = 0; at < message.length; at++) {
      byte[] changed = message.clone();
      changed[at]++;
      assertThat(receiver.isIntact(changed, 5)).as("byte %d", at).isFalse();
    }
  }

  @Test
  void everySixteenthLargeMessageIsComparedWhole() {
    var traffic = new Traffic(Operation.ONE_WAY, 100_000, 1);
    var receiver = new Payloads(traffic);
    byte[] changed = message(traffic, 16);
    changed[50_000]++;

    assertThat(receiver.isIntact(message(traffic, 15), 15)).isTrue();
    assertThat(receiver.isIntact(changed, 16)).isFalse();
  }

  private static byte[] message(Traffic traffic, long number) {
    var sender = new Payloads(traffic);
    sender.useSeed(7);
    byte[] message = sender.newMessage();
    sender.stamp(message, number);
    return message;
  }
}
