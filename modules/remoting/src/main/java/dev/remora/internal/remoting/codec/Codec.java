package dev.remora.internal.remoting.codec;

import dev.remora.internal.remoting.lane.Payload;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.serialization.ByteBufferSerializer;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.Serialization$;
import org.apache.pekko.serialization.SerializationExtension;
import org.apache.pekko.serialization.Serializer;
import org.apache.pekko.serialization.Serializers;
import org.jspecify.annotations.Nullable;

/** Calls a message's serializer the way that Artery would, but for any size. Thread-safe. */
public final class Codec {
  private static final int POOLED_BYTES = 256 << 10;

  private final ExtendedActorSystem system;
  private final Serialization serialization;
  private final int maxBytes;
  private final Queue<ByteBuffer> pool = new ConcurrentLinkedQueue<>();

  public Codec(ExtendedActorSystem system, int maxBytes) {
    this.system = system;
    this.maxBytes = maxBytes;
    serialization = SerializationExtension.get(system);
  }

  /**
   * A message is larger than the limit. Its cause is what its serializer threw at the end of the
   * largest buffer.
   */
  static final class TooLargeException extends RuntimeException {
    TooLargeException(@Nullable Throwable cause) {
      super(null, cause, false, false);
    }
  }

  /** Throws {@link TooLargeException}, or what the message's serializer throws. */
  Payload serialize(Object message) {
    Payload payload = Serialization$.MODULE$.withTransportInformation(system, () -> write(message));
    if (payload.bytes().length > maxBytes) {
      throw new TooLargeException(null);
    }
    return payload;
  }

  public Object deserialize(Payload payload) throws IOException {
    return payload.buffered()
        ? serialization.deserializeByteBuffer(
            ByteBuffer.wrap(payload.bytes()).order(ByteOrder.LITTLE_ENDIAN),
            payload.serializer(),
            payload.manifest())
        : serialization
            .deserialize(payload.bytes(), payload.serializer(), payload.manifest())
            .get();
  }

  public String pathOf(ActorRef actor) {
    return Serialization$.MODULE$.withTransportInformation(
        system, () -> Serialization.serializedActorPath(actor));
  }

  private Payload write(Object message) {
    Serializer serializer = serialization.findSerializerFor(message);
    // Artery calls only the buffer methods of a user's serializer that has them, so the others may
    // not work. Pekko's own array methods do, and save a copy.
    boolean buffered =
        serializer instanceof ByteBufferSerializer
            && !serializer.getClass().getName().startsWith("org.apache.pekko.");
    byte[] bytes =
        buffered
            ? writeBuffered((ByteBufferSerializer) serializer, message)
            : serializer.toBinary(message);
    return new Payload(
        serializer.identifier(), Serializers.manifestFor(serializer, message), buffered, bytes);
  }

  /** The serializer cannot be asked for the size, so it gets ever larger buffers. */
  private byte[] writeBuffered(ByteBufferSerializer serializer, Object message) {
    ByteBuffer pooled =
        Objects.requireNonNullElseGet(pool.poll(), () -> ByteBuffer.allocateDirect(POOLED_BYTES));
    byte[] bytes;
    try {
      bytes = tryWrite(serializer, message, pooled.clear());
    } finally {
      pool.add(pooled);
    }
    for (long size = POOLED_BYTES; bytes == null; ) {
      size = Math.min(4 * size, maxBytes);
      try (Arena arena = Arena.ofConfined()) {
        bytes = tryWrite(serializer, message, arena.allocate(size).asByteBuffer());
      }
    }
    return bytes;
  }

  /** Returns null if a larger buffer may do. */
  private byte @Nullable [] tryWrite(
      ByteBufferSerializer serializer, Object message, ByteBuffer buffer) {
    try {
      serializer.toBinary(message, buffer.order(ByteOrder.LITTLE_ENDIAN));
    } catch (Exception e) {
      if (!isOverflow(e)) {
        throw e;
      }
      if (buffer.capacity() >= maxBytes) {
        throw new TooLargeException(e);
      }
      return null;
    }
    byte[] bytes = new byte[buffer.flip().remaining()];
    buffer.get(bytes);
    return bytes;
  }

  /**
   * Kryo and protobuf have exceptions of their own for a full buffer, and Agrona checks indexes.
   */
  private static boolean isOverflow(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .limit(10)
        .anyMatch(
            it ->
                it instanceof IndexOutOfBoundsException
                    || it.getClass()
                        .getSimpleName()
                        .matches(".*(BufferOverflow|OutOfSpace)Exception"));
  }
}
