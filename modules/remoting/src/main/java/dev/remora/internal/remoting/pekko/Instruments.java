package dev.remora.internal.remoting.pekko;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.remote.RemoteActorRef;
import org.apache.pekko.remote.artery.EnvelopeBuffer;
import org.apache.pekko.remote.artery.InboundEnvelope;
import org.apache.pekko.remote.artery.OutboundEnvelope;
import org.apache.pekko.remote.artery.RemoteInstrument;
import org.apache.pekko.remote.artery.RemoteInstruments;
import org.apache.pekko.remote.artery.ReusableInboundEnvelope;
import org.apache.pekko.remote.artery.ReusableOutboundEnvelope;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Shows the messages on lanes to the user's remote instruments. Thread-safe. As in Artery, one
 * thread at a time calls an instance of an instrument.
 */
public final class Instruments {
  /** The most that all instruments together may add to a message. */
  public static final int MAX_METADATA_BYTES = 256 << 10;

  private static final byte[] NONE = {};

  private final RemoteInstruments instruments;
  private final ByteBuffer buffer;

  /** Makes each configured instrument but {@code hook}. */
  public Instruments(ExtendedActorSystem system, Class<? extends RemoteInstrument> hook) {
    List<RemoteInstrument> users =
        CollectionConverters.asJava(RemoteInstruments.create(system, system.log())).stream()
            .filter(it -> !hook.isInstance(it))
            .toList();
    instruments =
        new RemoteInstruments(system, system.log(), CollectionConverters.asScala(users).toVector());
    buffer = users.isEmpty() ? ByteBuffer.wrap(NONE) : newBuffer();
  }

  /** The time on a clock that stands still unless an instrument wants serialization timed. */
  public long nanoTime() {
    return instruments.timeSerialization() ? System.nanoTime() : 0;
  }

  /** Returns what the instruments add to the message. */
  public byte[] onSend(
      Object message, @Nullable ActorRef sender, ActorRef recipient, int bytes, long nanos) {
    if (instruments.isEmpty()) {
      return NONE;
    }
    OutboundEnvelope envelope =
        new ReusableOutboundEnvelope().init((RemoteActorRef) recipient, message, sender);
    // An instrument that sends a message comes here again while the buffer is in use.
    ByteBuffer metadata = Thread.holdsLock(this) ? newBuffer() : buffer;
    synchronized (this) {
      instruments.serialize(envelope, metadata.clear());
      instruments.messageSent(envelope, bytes + metadata.position(), nanos);
      byte[] written = new byte[metadata.flip().remaining()];
      metadata.get(written);
      return written;
    }
  }

  public void onReceive(
      Artery.Origin origin,
      Object message,
      @Nullable ActorRef sender,
      ActorRef recipient,
      byte[] metadata,
      int bytes,
      long nanos) {
    if (instruments.isEmpty()) {
      return;
    }
    InboundEnvelope envelope =
        ((ReusableInboundEnvelope) origin.envelope(message, sender, recipient))
            .withEnvelopeBuffer(
                new EnvelopeBuffer(ByteBuffer.wrap(metadata).order(ByteOrder.LITTLE_ENDIAN)));
    synchronized (this) {
      if (metadata.length > 0) {
        instruments.deserializeRaw(envelope);
      }
      instruments.messageReceived(envelope, bytes + metadata.length, nanos);
    }
  }

  private static ByteBuffer newBuffer() {
    return ByteBuffer.allocate(MAX_METADATA_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }
}
