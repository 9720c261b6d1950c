package dev.remora.internal.inbox;

import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Destination;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A node's inboxes, by number. Thread-safe; the {@link Inboxes} actor adds and removes. */
public final class OpenInboxes {
  final Map<Long, OpenInbox> byNumber = new ConcurrentHashMap<>();
  private final Node node;

  public OpenInboxes(Node node) {
    this.node = node;
  }

  /** Where a sender's messages go, or null if the inbox has closed or failed. */
  public @Nullable Destination destination(NodeId sender, long number) {
    OpenInbox inbox = byNumber.get(number);
    return inbox != null && inbox.ended == null ? inbox.destinationFor(sender) : null;
  }

  /** The inbox if it is open, or closing, or has failed and its user has not closed it yet. */
  public Optional<OpenInbox> known(InboxId id) {
    if (!node.is(id.owner())) {
      throw new TransportException(
          Fault.INVALID, id + " belongs to another node, which alone can do that");
    }
    return Optional.ofNullable(byNumber.get(id.number()));
  }

  /** Throws unless the inbox is open. */
  public OpenInbox require(InboxId id) {
    OpenInbox inbox = known(id).orElseThrow(OpenInbox::closed);
    TransportException ended = inbox.ended;
    if (ended != null) {
      throw ended;
    }
    return inbox;
  }
}
