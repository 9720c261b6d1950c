package dev.remora;

import dev.remora.internal.model.Slots;
import org.jspecify.annotations.Nullable;

/** Says how much an inbox holds. An immutable value. */
public final class InboxOptions {
  private static final InboxOptions DEFAULTS = new InboxOptions(new Slots(64, 64 << 10));

  final Slots slots;

  private InboxOptions(Slots slots) {
    this.slots = slots;
  }

  /** 64 slots, for messages of up to 64 KiB. */
  public static InboxOptions defaults() {
    return DEFAULTS;
  }

  /**
   * How many arrivals may be unreleased before senders wait; at most 1,048,576. With zero, messages
   * land only in buffers from {@link Rdma#postReceive}.
   */
  public InboxOptions withSlots(int count) {
    return new InboxOptions(new Slots(count, slots.maxMessageBytes()));
  }

  /** The most bytes that a send may have, and so the size of each slot; at most 8 MiB. */
  public InboxOptions withMaxMessageSize(int bytes) {
    return new InboxOptions(new Slots(slots.count(), bytes));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof InboxOptions that && slots.equals(that.slots);
  }

  @Override
  public int hashCode() {
    return slots.hashCode();
  }

  @Override
  public String toString() {
    return "InboxOptions(%d slots of %d bytes)".formatted(slots.count(), slots.maxMessageBytes());
  }
}
