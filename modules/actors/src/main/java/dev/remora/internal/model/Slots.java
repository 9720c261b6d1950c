package dev.remora.internal.model;

import dev.remora.internal.transport.message.Message;

/** The content of {@code InboxOptions}. */
public record Slots(int count, int maxMessageBytes) {
  private static final int MAX_COUNT = 1 << 20;
  private static final int CACHE_LINE = 64;

  public Slots {
    if (count < 0 || count > MAX_COUNT) {
      throw new IllegalArgumentException(
          "an inbox may have 0 to %d slots, not %d".formatted(MAX_COUNT, count));
    }
    if (maxMessageBytes < 0 || maxMessageBytes > Message.MAX_BYTES) {
      throw new IllegalArgumentException(
          "a message may have 0 to %d bytes, not %d; move more with put(...).notifying(...)"
              .formatted(Message.MAX_BYTES, maxMessageBytes));
    }
  }

  /** From one slot to the next. */
  public long strideBytes() {
    return (long) Math.max(1, Math.ceilDiv(maxMessageBytes, CACHE_LINE)) * CACHE_LINE;
  }
}
