package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.DeviceContract;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TcpContractTest extends DeviceContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(null), grants);
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITE", "READ"})
  void shortTransferOvertakesLongOne(Verb verb) {
    long size = 256 << 20;
    Grant local = near.allocate(size);
    GrantRef remote = far.allocate(size).ref();
    RecordedTransfer slow = connection.add(verb, local, 8, remote, 8, size - 8);
    connection.queue().pump(System.nanoTime());
    RecordedTransfer quick = connection.add(verb, local, 0, remote, 0, 8);

    while (!quick.hasResult()) {
      connection.queue().pump(System.nanoTime());
    }

    assertThat(slow.hasResult()).isFalse();
    connection.finish();
    quick.assertCompleted();
    slow.assertCompleted();
  }

  @Test
  void connectionsCostNoThreads() {
    var threads = ManagementFactory.getThreadMXBean();
    long before = threads.getTotalStartedThreadCount();
    Grant source = near.allocate(8);
    Grant target = far.allocate(8);
    List<TestConnection> many =
        Stream.generate(() -> new TestConnection(near.device(), far.device())).limit(30).toList();
    many.forEach(each -> each.run(Verb.WRITE, source, target.ref()).assertCompleted());
    assertThat(threads.getTotalStartedThreadCount() - before).isLessThan(3);
    many.forEach(each -> each.passive().tryRelease());
    many.forEach(TestConnection::close);
  }
}
