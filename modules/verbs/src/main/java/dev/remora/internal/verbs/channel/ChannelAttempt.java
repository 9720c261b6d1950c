package dev.remora.internal.verbs.channel;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.verbs.core.Attempt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the initiator's end of a channel. The probe is the packet with the acceptor's credits. */
public final class ChannelAttempt implements Attempt<Channel> {
  private final byte[] offer;
  private final Function<byte[], ChannelQueues> connect;
  private final Runnable closer;
  private @Nullable PacketChannel channel;

  /** {@code connect} takes the answer, and {@code closer} frees the queues at any stage. */
  public ChannelAttempt(byte[] offer, Function<byte[], ChannelQueues> connect, Runnable closer) {
    this.offer = offer;
    this.connect = connect;
    this.closer = closer;
  }

  @Override
  public byte[] offer() {
    return offer.clone();
  }

  @Override
  public void connect(byte[] answer) {
    channel = new PacketChannel(connect.apply(answer), true);
  }

  @Override
  public void sendProbe() {
    finish().flush();
  }

  @Override
  public boolean pollProbe(Runnable wake) {
    finish().arm(wake);
    return finish().pollFirstPacket();
  }

  @Override
  public PacketChannel finish() {
    return requireNonNull(channel);
  }

  @Override
  public void close() {
    closer.run();
  }
}
