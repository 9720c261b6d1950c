package dev.remora.internal.remoting.lane;

import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** A message on its way to a lane. It keeps the original, for Artery or for dead letters. */
public final class Outgoing extends Entry {
  public final Object message;
  public final @Nullable ActorRef sender;
  public final ActorRef recipient;

  /** How long its serializer took, if an instrument wants to know. */
  public final long serializationNanos;

  final Payload payload;
  final int key;

  /** What the instruments have added. Null until a lane first writes the message. */
  byte @Nullable [] metadata;

  /** {@code recipientName} is the last name in the path of each actor that gets it, if known. */
  public Outgoing(
      Object message,
      @Nullable ActorRef sender,
      ActorRef recipient,
      @Nullable String recipientName,
      Payload payload,
      long serializationNanos) {
    this.message = message;
    this.sender = sender;
    this.recipient = recipient;
    this.payload = payload;
    this.serializationNanos = serializationNanos;
    key = recipientName == null ? Frame.ANY_KEY : recipientName.hashCode() | Integer.MIN_VALUE;
  }

  /** The bytes of the payload. */
  public int size() {
    return payload.bytes().length;
  }

  /** Two messages for one actor have the same key, unless one {@link #isForAnyActor}. */
  public int key() {
    return key;
  }

  public boolean isForAnyActor() {
    return key == Frame.ANY_KEY;
  }

  @Override
  boolean isLarge() {
    return size() > Frame.LARGE_BYTES;
  }

  @Override
  long cost() {
    return (long) size() + OVERHEAD_BYTES;
  }
}
