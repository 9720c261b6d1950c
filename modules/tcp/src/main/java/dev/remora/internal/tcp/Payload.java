package dev.remora.internal.tcp;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * A long payload's memory as a socket takes it, paired with a connection's own buffer. The view is
 * kept from call to call until the payload is through, so that polling allocates nothing.
 */
final class Payload {
  private static final ByteBuffer NONE = ByteBuffer.allocate(0);

  private final ByteBuffer[] pair;
  private final int place;
  private MemorySegment memory = MemorySegment.NULL;
  private long offset;
  private int before;

  /** {@code place}: 0 if the payload comes before the buffer, or else 1. */
  Payload(ByteBuffer buffer, int place) {
    this.place = place;
    pair = new ByteBuffer[] {buffer, buffer};
    pair[place] = NONE;
  }

  ByteBuffer[] at(MemorySegment wanted, long wantedOffset, int bytes) {
    if (!memory.equals(wanted)
        || !memory.scope().equals(wanted.scope())
        || offset + pair[place].position() != wantedOffset
        || pair[place].remaining() != bytes) {
      pair[place] = wanted.asSlice(wantedOffset, bytes).asByteBuffer();
      memory = wanted;
      offset = wantedOffset;
    }
    before = pair[place].position();
    return pair;
  }

  /** The bytes that have moved since {@link #at}. */
  int takeMoved() {
    int moved = pair[place].position() - before;
    if (!pair[place].hasRemaining()) {
      pair[place] = NONE;
      memory = MemorySegment.NULL;
    }
    return moved;
  }
}
