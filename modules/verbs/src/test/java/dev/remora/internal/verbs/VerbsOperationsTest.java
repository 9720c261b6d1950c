package dev.remora.internal.verbs;

import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.transport.OperationsContract;
import org.junit.jupiter.api.Tag;

@Tag("verbs")
class VerbsOperationsTest extends OperationsContract {
  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().open();
  }
}
