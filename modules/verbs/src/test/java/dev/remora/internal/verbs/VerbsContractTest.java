package dev.remora.internal.verbs;

import dev.remora.internal.transport.DeviceContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("verbs")
class VerbsContractTest extends DeviceContract {
  @Override
  protected Availability open(GrantTable grants) {
    return new TestSettings().open();
  }

  /** Each direction takes the emulated device a minute, so they run only on request. */
  @EnabledIfEnvironmentVariable(named = "REMORA_LARGE", matches = "1")
  @Override
  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  protected void movesMoreThanTwoGibibytes(Verb verb) {
    super.movesMoreThanTwoGibibytes(verb);
  }
}
