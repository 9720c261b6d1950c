package dev.remora.internal.inbox;

import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.InboxId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A node's inboxes, by number. Thread-safe; the manager adds and removes. */
public final class OpenInboxes {
  private final Node node;
  private final Map<Long, OpenInbox> byNumber = new ConcurrentHashMap<>();

  public OpenInboxes(Node node) {
    this.node = node;
  }

  /** The inbox, unless it has closed or failed. */
  public @Nullable OpenInbox find(long number) {
    OpenInbox inbox = byNumber.get(number);
    return inbox != null && inbox.whyEnded() == null ? inbox : null;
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
    TransportException ended = inbox.whyEnded();
    if (ended != null) {
      throw ended;
    }
    return inbox;
  }

  public List<OpenInbox> all() {
    return List.copyOf(byNumber.values());
  }

  public void add(OpenInbox inbox) {
    byNumber.put(inbox.id().number(), inbox);
  }

  public void remove(OpenInbox inbox) {
    byNumber.remove(inbox.id().number());
  }
}
