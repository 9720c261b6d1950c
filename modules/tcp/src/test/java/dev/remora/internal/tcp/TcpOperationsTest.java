package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import org.junit.jupiter.api.Test;

class TcpOperationsTest extends OperationsContract {
  @Override
  protected Availability open(GrantTable grants) {
    return TcpDevice.open(Loopback.settings(null), grants);
  }

  @Test
  void targetLeavesWordsOfItsNicAloneWhateverTheHandleSays() {
    Grant word = far.allocate(8);
    GrantRef edited = word.ref();
    word.setRemoteKey(1, true);
    RecordedTransfer add = connection.run(Order.atomic(Verb.FETCH_ADD, edited, 0, 1, 0));
    assertThat(add.assertFailed(Fault.UNSUPPORTED).touched()).isFalse();
    Bytes.assertZero(word.memory());
  }
}
