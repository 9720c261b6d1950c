package dev.remora.internal.verbs;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.spi.Chunk;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.OptionalInt;

/**
 * The datagram that brings one message to an inbox over SRD: a header, and the message's bytes if
 * they fit. The inbox reads a longer message from its sender's memory. The datagram's immediate is
 * the message's number.
 *
 * @param address with {@code rkey}, where the message's bytes are at its sender
 */
record Envelope(int length, OptionalInt immediate, int rkey, long address) {
  /** The most messages that a sender may have without a receipt. A power of two. */
  static final int WINDOW = 32;

  /** The longest datagram. */
  static final int BYTES = 2048;

  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final MemoryLayout HEADER =
      MemoryLayout.structLayout(
          INT.withName("length"),
          INT.withName("hasImmediate"),
          INT.withName("immediate"),
          INT.withName("rkey"),
          LONG.withName("address"));
  private static final long LENGTH = offset("length");
  private static final long HAS_IMMEDIATE = offset("hasImmediate");
  private static final long IMMEDIATE = offset("immediate");
  private static final long RKEY = offset("rkey");
  private static final long ADDRESS = offset("address");

  static final long HEADER_BYTES = HEADER.byteSize();

  /** Whether a message of this length travels in its datagram. */
  static boolean holds(long length) {
    return length <= BYTES - HEADER_BYTES;
  }

  static long datagramBytes(long length) {
    return HEADER_BYTES + (holds(length) ? length : 0);
  }

  /** A message's place among those of the window. */
  static int place(long number) {
    return (int) (number & (WINDOW - 1));
  }

  /** Writes a send's datagram; false if its bytes have gone. */
  static boolean tryWrite(Chunk send, MemorySegment to, long at) {
    Grant local = send.local();
    OptionalInt immediate = send.immediate();
    boolean held = holds(send.length());
    to.set(INT, at + LENGTH, (int) send.length());
    to.set(INT, at + HAS_IMMEDIATE, immediate.isPresent() ? 1 : 0);
    to.set(INT, at + IMMEDIATE, immediate.orElse(0));
    to.set(INT, at + RKEY, held ? 0 : local.localReadKey());
    to.set(LONG, at + ADDRESS, held ? 0 : local.localAddress() + send.localOffset());
    return held
        ? tryCopy(local.memory(), send.localOffset(), to, at + HEADER_BYTES, send.length())
        : local.isOpen();
  }

  static Envelope read(MemorySegment from, long at) {
    return new Envelope(
        from.get(INT, at + LENGTH),
        from.get(INT, at + HAS_IMMEDIATE) == 0
            ? OptionalInt.empty()
            : OptionalInt.of(from.get(INT, at + IMMEDIATE)),
        from.get(INT, at + RKEY),
        from.get(LONG, at + ADDRESS));
  }

  /** Copies the bytes that the datagram holds, if any; false if the receive's memory has gone. */
  boolean tryUnpack(MemorySegment from, long at, Receive into) {
    return holds(length)
        ? tryCopy(from, at + HEADER_BYTES, into.grant().memory(), into.offset(), length)
        : into.grant().isOpen();
  }

  private static boolean tryCopy(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    try {
      // A notification's local grant is its write's, which may be a GPU's.
      if (length > 0) {
        MemoryFaults.copy(from, fromOffset, to, toOffset, length);
      }
      return true;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
  }

  private static long offset(String name) {
    return HEADER.byteOffset(MemoryLayout.PathElement.groupElement(name));
  }
}
