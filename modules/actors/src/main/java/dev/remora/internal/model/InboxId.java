package dev.remora.internal.model;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.message.Message;

/**
 * The content of an {@code RdmaInbox}.
 *
 * @param number random and positive; whoever knows it can send to the inbox
 */
public record InboxId(NodeId owner, long number, int maxMessageBytes) {
  public InboxId {
    requireNonNull(owner, "owner");
    if (number <= 0 || maxMessageBytes < 0 || maxMessageBytes > Message.MAX_BYTES) {
      throw new IllegalArgumentException("this is not an inbox that Remora opened");
    }
  }

  @Override
  public String toString() {
    return "RdmaInbox(messages of up to %d bytes on %s)".formatted(maxMessageBytes, owner);
  }
}
