package dev.remora.internal.remoting.codec;

import dev.remora.internal.remoting.lane.Egress;
import dev.remora.internal.remoting.lane.Outgoing;
import dev.remora.internal.remoting.lane.Payload;
import dev.remora.internal.remoting.pekko.Destinations;
import dev.remora.internal.remoting.pekko.Instruments;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/** The steps of a message between its actor and a lane. Thread-safe. */
public record Sending(
    Address self,
    int maxBytes,
    Codec codec,
    Instruments instruments,
    Drops drops,
    RemotingMeters meters)
    implements Egress {

  /** Serializes a message. Returns null if that fails, which it has then reported. */
  public @Nullable Outgoing prepare(Object message, @Nullable ActorRef sender, ActorRef recipient) {
    long start = instruments.nanoTime();
    Payload payload;
    try {
      payload = codec.serialize(message);
    } catch (Codec.TooLargeException e) {
      drops.tooLarge(message, sender, recipient, self, maxBytes, e.getCause());
      return null;
    } catch (Exception | OutOfMemoryError e) {
      drops.unserializable(message, recipient, e);
      return null;
    }

    String name = Destinations.recipientName(message, recipient);
    return new Outgoing(message, sender, recipient, name, payload, instruments.nanoTime() - start);
  }

  @Override
  public String pathOf(ActorRef actor) {
    return codec.pathOf(actor);
  }

  @Override
  public byte[] onSend(Outgoing it, String transport) {
    meters.onSent(transport);
    return instruments.onSend(
        it.message, it.sender, it.recipient, it.size(), it.serializationNanos);
  }

  @Override
  public void onTooLarge(Outgoing it, int limit) {
    drops.tooLarge(it.message, it.sender, it.recipient, it.recipient.path().address(), limit, null);
  }
}
