package dev.remora.internal.verbs.channel;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The format of one send on a channel, little-endian: a header, and in a {@link #DATA} packet one
 * or more frames, each behind its length. The send's immediate is the packet's sequence number.
 */
final class Packet {
  /** Carries frames, and takes one credit. */
  static final int DATA = 1;

  /** Carries only its header. */
  static final int CREDIT = 2;

  /** The sender has closed the channel. It counts as soon as it arrives, even out of order. */
  static final int CLOSE = 3;

  static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private static final MemoryLayout HEADER =
      MemoryLayout.structLayout(INT.withName("kind"), INT.withName("limit"));

  static final long KIND = HEADER.byteOffset(MemoryLayout.PathElement.groupElement("kind"));

  /** How many data packets the receiver of this one may have sent in all, modulo 2^32. */
  static final long LIMIT = HEADER.byteOffset(MemoryLayout.PathElement.groupElement("limit"));

  static final int HEADER_BYTES = (int) HEADER.byteSize();
  static final int LENGTH_BYTES = Integer.BYTES;

  private Packet() {}
}
