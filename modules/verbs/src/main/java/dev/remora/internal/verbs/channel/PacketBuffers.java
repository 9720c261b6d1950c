package dev.remora.internal.verbs.channel;

/**
 * How a channel's registered memory is divided: receive buffers, send buffers, and the headers of a
 * credit and a close. Both ends of a channel use the same figures.
 *
 * @param window the most data packets that the peer has not yet handed over; a power of two
 */
public record PacketBuffers(int packetBytes, int window) {
  /**
   * A window of data, a close, and two credits. Each credit returns at least half a window, so a
   * third cannot be sent before the first has been read.
   */
  public int receives() {
    return window + 3;
  }

  public int sends() {
    return closeSlot() + 1;
  }

  public long bytes() {
    return sendOffset(sends());
  }

  int creditSlot() {
    return window;
  }

  int closeSlot() {
    return window + 1;
  }

  long receiveOffset(int buffer) {
    return (long) buffer * packetBytes;
  }

  long sendOffset(int slot) {
    return receiveOffset(receives() + Math.min(slot, window))
        + (long) Math.max(0, slot - window) * Packet.HEADER_BYTES;
  }
}
