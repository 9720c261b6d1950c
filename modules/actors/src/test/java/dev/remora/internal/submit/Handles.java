package dev.remora.internal.submit;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Home;

/** Makes handles that no memory is behind. */
final class Handles {
  private Handles() {}

  static RdmaBuffer buffer(Node owner, long size) {
    return buffer(owner, size, false, Home.HOST);
  }

  static RdmaBuffer buffer(Node owner, long size, boolean readOnly, Home home) {
    return RdmaInternals.buffer(
        new Handle(owner.id(), new GrantRef(1, 1, 4096, 0, size, readOnly, false, home), 0, size));
  }

  static RdmaInbox inbox(Node owner, long number) {
    return RdmaInternals.inbox(new InboxId(owner.id(), number, 64));
  }
}
