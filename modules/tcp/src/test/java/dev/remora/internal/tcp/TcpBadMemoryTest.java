package dev.remora.internal.tcp;

import dev.remora.internal.transport.BadMemoryContract;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TcpBadMemoryTest extends BadMemoryContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(null), grants);
  }

  /** Nothing marks a mapping that the user has made without the JDK. */
  @ParameterizedTest
  @CsvSource({"WRITE,false", "READ,true", "READ,false"})
  void truncatedFileIsFoundInAnUnmarkedMapping(Verb verb, boolean atNearEnd) throws IOException {
    assertFailsAlone(verb, atNearEnd, file.memory().reinterpret(file.memory().byteSize()));
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 100_000})
  void putFromAnUnmarkedMappingFailsAlone(int length) throws IOException {
    Grant local = near.grant(file.memory().reinterpret(file.memory().byteSize()));
    GrantRef remote = far.allocate(length).ref();
    file.truncate();

    RecordedTransfer before = connection.add(Verb.WRITE, local, 0, remote, 0, 64);
    RecordedTransfer bad = connection.add(Verb.WRITE, local, 1 << 20, remote, 0, length);
    RecordedTransfer after = connection.add(Verb.WRITE, local, 0, remote, 0, 64);
    connection.finish();

    before.assertCompleted();
    bad.assertFailed(Fault.INVALID);
    after.assertCompleted();
  }
}
