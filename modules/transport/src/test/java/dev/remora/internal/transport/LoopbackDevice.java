package dev.remora.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.local.LocalChannel;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** A device that has only channels, all within this JVM. */
public final class LoopbackDevice implements Device {
  private static final Map<UUID, Channel> OFFERED = new ConcurrentHashMap<>();

  @Override
  public String transport() {
    return "local";
  }

  @Override
  public String description() {
    return "channels within this JVM";
  }

  @Override
  public Releasable register(Grant grant) {
    return () -> true;
  }

  @Override
  public PendingLink dial(int poller) {
    throw new UnsupportedOperationException();
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Pending<Channel> dialChannel(int poller) {
    UUID id = UUID.randomUUID();
    LocalChannel.Ends ends = LocalChannel.open();
    OFFERED.put(id, ends.receiver());
    return new Pending<>() {
      @Override
      public byte[] offer() {
        return id.toString().getBytes(UTF_8);
      }

      @Override
      public CompletionStage<Channel> connect(byte[] answer) {
        return CompletableFuture.completedFuture(ends.sender());
      }

      @Override
      public void close() {
        OFFERED.remove(id);
      }
    };
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer, int poller) {
    return new AcceptedChannel(
        OFFERED.remove(UUID.fromString(new String(offer, UTF_8))), new byte[0]);
  }

  @Override
  public void close() {}
}
