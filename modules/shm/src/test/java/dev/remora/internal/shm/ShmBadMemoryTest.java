package dev.remora.internal.shm;

import dev.remora.internal.transport.BadMemoryContract;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShmBadMemoryTest extends BadMemoryContract {
  @Override
  protected Availability open(GrantTable grants) {
    return ShmDevice.open();
  }

  /** Nothing marks a mapping that the user has made without the JDK. */
  @ParameterizedTest
  @CsvSource({"WRITE,false", "READ,true", "READ,false"})
  void truncatedFileIsFoundInAnUnmarkedMapping(Verb verb, boolean atNearEnd) throws IOException {
    assertFailsAlone(verb, atNearEnd, file.memory().reinterpret(file.memory().byteSize()));
  }
}
