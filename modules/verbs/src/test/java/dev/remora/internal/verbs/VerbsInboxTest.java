package dev.remora.internal.verbs;

import dev.remora.internal.transport.InboxContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import org.junit.jupiter.api.Tag;

@Tag("verbs")
class VerbsInboxTest extends InboxContract {
  /** With this setting, a send that finds no receive fails its channel. */
  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().rnrRetry(0).open();
  }
}
