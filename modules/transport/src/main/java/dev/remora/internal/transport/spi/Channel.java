package dev.remora.internal.transport.spi;

import java.lang.foreign.MemorySegment;

/**
 * Carries frames both ways between two nodes: whole, once and in order, until it fails. It knows
 * nothing of inboxes, and touches only its own buffers. No call but {@link #close} blocks.
 *
 * <p>A channel has room only while its peer calls {@link #progress}. It holds a bounded number of
 * bytes, and waits for its peer for any length of time without spinning or failing. Frames that
 * have arrived before a failure are handed over before {@link #failure} reports it.
 */
public interface Channel extends Carrier {
  /** Every channel carries frames of this size. */
  int MIN_FRAME_BYTES = 1024;

  /** What {@link #claim} returns when the channel is full, or not connected yet. */
  long NO_ROOM = -1;

  /** Takes a frame, whose bytes stay valid until it returns. It never calls the channel. */
  @FunctionalInterface
  interface Frames {
    void onFrame(MemorySegment buffer, long offset, int length);
  }

  /** The longest frame. It never changes. */
  int maxFrameBytes();

  /**
   * Reserves room for one frame of 1 to {@link #maxFrameBytes} bytes. A claim that is not committed
   * is dropped by the next one. After {@link #NO_ROOM}, an armed channel wakes its owner when there
   * is room.
   *
   * @return the frame's offset in {@link #sendBuffer}
   */
  long claim(int bytes);

  /** The memory of the last claim. */
  MemorySegment sendBuffer();

  /** Queues the claimed frame, which the caller has filled, for the next {@link #flush}. */
  void commit();

  /** Starts to send all committed frames. {@link #progress} goes on with what is left of them. */
  void flush();

  /**
   * Hands over the frames that have arrived, some hundreds of KiB at the most.
   *
   * @return zero if nothing happened, so that the owner may back off
   */
  int progress(Frames frames);

  /**
   * Frees the channel. What has been flushed is still delivered, if that needs no wait. Never
   * throws.
   */
  void close();
}
