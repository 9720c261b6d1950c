package dev.remora.internal.tcp;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * A long payload's memory as a socket takes it, paired with a connection's own buffer. One view
 * serves many frames, so that a long transfer allocates no more than a short one.
 */
final class Payload {
  private static final ByteBuffer NONE = ByteBuffer.allocate(0);
  private static final long VIEW_BYTES = 1 << 30;

  private final ByteBuffer[] pair;
  private final ByteBuffer[] alone = {NONE};
  private final int place;
  private MemorySegment memory = MemorySegment.NULL;
  private long viewOffset;
  private int before;

  /** {@code place}: 0 if the payload comes before the buffer, or else 1. */
  Payload(ByteBuffer buffer, int place) {
    this.place = place;
    pair = new ByteBuffer[] {buffer, buffer};
    pair[place] = NONE;
  }

  /**
   * The JDK allocates in each call with two buffers, so {@code paired} is for where it saves a
   * call.
   */
  ByteBuffer[] at(MemorySegment wanted, long offset, int bytes, boolean paired) {
    boolean inView =
        memory.equals(wanted)
            && memory.scope().equals(wanted.scope())
            && offset >= viewOffset
            && offset + bytes <= viewOffset + pair[place].capacity();
    if (!inView) {
      pair[place] =
          wanted.asSlice(offset, Math.min(VIEW_BYTES, wanted.byteSize() - offset)).asByteBuffer();
      memory = wanted;
      viewOffset = offset;
    }
    before = (int) (offset - viewOffset);
    pair[place].limit(before + bytes).position(before);
    alone[0] = pair[place];
    return paired ? pair : alone;
  }

  /** The bytes that have moved since {@link #at}. */
  int takeMoved() {
    return pair[place].position() - before;
  }

  /** Lets the collector have memory of an automatic arena, while the connection is idle. */
  void forget() {
    alone[0] = NONE;
    pair[place] = NONE;
    memory = MemorySegment.NULL;
  }
}
