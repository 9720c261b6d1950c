package dev.remora.internal.verbs;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import org.junit.jupiter.api.Tag;

/** Soft-RoCE has memory windows only when the settings ask for them. */
@Tag("verbs")
class MemoryWindowTest extends MemoryWindowContract {
  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().memoryWindows(true).open();
  }
}
