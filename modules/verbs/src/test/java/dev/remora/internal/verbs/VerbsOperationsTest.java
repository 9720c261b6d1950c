package dev.remora.internal.verbs;

import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import org.junit.jupiter.api.Tag;

@Tag("verbs")
class VerbsOperationsTest extends OperationsContract {
  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().open();
  }
}
