package dev.remora.internal.shm.ring;

import dev.remora.internal.shm.control.Waiter;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Pending;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A channel's offer that waits for its answer. It holds nothing that must be freed. */
public record ShmPendingChannel(ChannelOffer sent, Waiter waiter) implements Pending<Channel> {
  @Override
  public byte[] offer() {
    return sent.toBytes();
  }

  @Override
  public CompletionStage<Channel> connect(byte[] answer) {
    try {
      return CompletableFuture.completedFuture(
          ShmChannel.connect(sent, ChannelAnswer.fromBytes(answer), waiter));
    } catch (TransportException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public void close() {}
}
