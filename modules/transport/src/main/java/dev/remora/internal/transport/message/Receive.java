package dev.remora.internal.transport.message;

import dev.remora.internal.transport.memory.Grant;
import org.jspecify.annotations.Nullable;

/**
 * Memory for one message. Its grant is pinned until it has been delivered or dropped.
 *
 * @param slot whether it is one of the inbox's own, and not a buffer that the user posted
 * @param onward where the message is to go from there, if it only stages it
 */
public record Receive(Grant grant, long offset, boolean slot, @Nullable Onward onward) {
  /** A buffer that no sender can fill itself. Exactly one of its methods is called. */
  public interface Onward {
    /** Moves the message on, and gives the receive that has it now. Throws if that fails. */
    Receive deliver(int length);

    void drop();
  }

  public Receive(Grant grant, long offset, boolean slot) {
    this(grant, offset, slot, null);
  }

  /** No message will come. */
  void drop() {
    grant.release();
    if (onward != null) {
      onward.drop();
    }
  }
}
