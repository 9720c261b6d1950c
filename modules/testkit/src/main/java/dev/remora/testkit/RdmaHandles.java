package dev.remora.testkit;

import dev.remora.InboxOptions;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.RdmaPublication;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.transport.memory.GrantRef;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.actor.Address;

/**
 * Makes handles that lead to no memory, for a stand-in to return or a message to hold. No two are
 * equal. On a real node, an operation with one fails.
 */
public final class RdmaHandles {
  private static final NodeId NOWHERE = new NodeId(new Address("pekko", "nowhere"), 1);
  private static final AtomicLong KEYS = new AtomicLong();

  private RdmaHandles() {}

  /** A writable buffer of that size. */
  public static RdmaBuffer buffer(long size) {
    if (size < 0) {
      throw new IllegalArgumentException("a buffer cannot have " + size + " bytes");
    }
    return RdmaInternals.buffer(
        new Handle(NOWHERE, new GrantRef(0, KEYS.incrementAndGet(), 0, 0, size, false), 0, size));
  }

  /** A publication of that size. */
  public static RdmaPublication publication(long size) {
    return RdmaInternals.publication(Publication.of(NOWHERE, KEYS.incrementAndGet(), size));
  }

  /** An inbox with these options. */
  public static RdmaInbox inbox(InboxOptions options) {
    return RdmaInternals.inbox(
        new InboxId(
            NOWHERE, KEYS.incrementAndGet(), RdmaInternals.slotsOf(options).maxMessageBytes()));
  }
}
