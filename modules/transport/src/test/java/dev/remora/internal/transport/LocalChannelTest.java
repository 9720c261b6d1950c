package dev.remora.internal.transport;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;

/** The contract, over the channel that carries a node's sends to its own inboxes. */
class LocalChannelTest extends InboxContract {
  @Override
  protected Availability open(GrantTable grants) {
    return new Availability.Available(new LoopbackDevice());
  }
}
