package dev.remora;

import dev.remora.internal.model.Cbor;
import dev.remora.internal.model.Checksummed;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * What {@code toBytes()} gives for the values that Jackson stores as objects: their kind (1), that
 * object as CBOR, and a CRC-32C (4).
 */
final class ValueBytes {
  /**
   * A kind is its type's place here, from {@link #FIRST_KIND}. Stored bytes depend on the order.
   */
  private static final List<Class<?>> TYPES =
      List.of(
          RdmaInbox.class,
          RdmaTicket.class,
          RdmaOp.class,
          RdmaResult.class,
          RdmaPolled.class,
          RdmaFile.class);

  /** Far from the format versions, with which a buffer's and a publication's bytes begin. */
  private static final int FIRST_KIND = 64;

  private ValueBytes() {}

  static <T> byte[] write(Class<T> type, T value) {
    byte[] cbor = Cbor.write(value, null);
    return Checksummed.close(
        ByteBuffer.allocate(1 + cbor.length + Integer.BYTES).put(kindOf(type)).put(cbor));
  }

  static <T> T read(Class<T> type, byte[] bytes) {
    try {
      ByteBuffer in = Checksummed.open(bytes);
      if (in.get() != kindOf(type)) {
        throw new IllegalArgumentException("they are those of another type");
      }
      return Cbor.read(Arrays.copyOfRange(bytes, in.position(), in.limit()), type, null);
    } catch (BufferUnderflowException | IllegalArgumentException | UncheckedIOException e) {
      throw Checksummed.refusal(type.getSimpleName(), bytes, e);
    }
  }

  private static byte kindOf(Class<?> type) {
    return (byte) (FIRST_KIND + TYPES.indexOf(type));
  }
}
