package dev.remora.internal.verbs;

import dev.remora.internal.transport.DeviceContract;
import dev.remora.internal.transport.spi.Verb;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The device contract as every stand-in runs it. */
public abstract class StandInDeviceContract extends DeviceContract {

  /** It takes 4 GiB, and longer than all the others together, so it runs only on request. */
  @Override
  @EnabledIfEnvironmentVariable(named = "REMORA_LARGE", matches = "1")
  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  protected void movesMoreThanTwoGibibytes(Verb verb) {
    super.movesMoreThanTwoGibibytes(verb);
  }
}
