package dev.remora.internal.tcp.frames;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * A {@link ByteBuffer} view of a long payload, for one call with the connection's buffer. One view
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
   * Returns the buffers for one call, with the connection's own if {@code paired}. The JDK
   * allocates in a call with two buffers, so pair them only where that saves a system call.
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

  /** Drops the view, so that an idle connection does not keep an automatic arena's memory alive. */
  void forget() {
    alone[0] = NONE;
    pair[place] = NONE;
    memory = MemorySegment.NULL;
  }
}
