package dev.remora.internal.transport;

import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import org.junit.jupiter.api.Assumptions;

/** Skips a test whose prerequisite is missing, with the reason. In CI that is a failure. */
public final class Prerequisite {
  private Prerequisite() {}

  public static void require(boolean present, String reasonIfMissing) {
    if (!present && Boolean.parseBoolean(System.getenv("CI"))) {
      throw new AssertionError("a prerequisite is missing in CI: " + reasonIfMissing);
    }
    Assumptions.assumeTrue(present, reasonIfMissing);
  }

  public static Device device(Availability availability) {
    if (availability instanceof Availability.Missing(String reason)) {
      require(false, reason);
    }
    return ((Availability.Available) availability).device();
  }
}
