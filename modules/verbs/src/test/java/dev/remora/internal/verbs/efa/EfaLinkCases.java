package dev.remora.internal.verbs.efa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.ConnectedDevices;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.StandInFabric;
import dev.remora.internal.verbs.TestSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an SRD link makes of requests that end out of order. {@link EfaTest} runs it. */
class EfaLinkCases extends ConnectedDevices {
  private static final int CHUNKS = 8;

  @Override
  protected Availability open(GrantTable grants) {
    return EfaTest.openNext();
  }

  @ParameterizedTest
  @CsvSource({"WRITE,0", "WRITE,3", "READ,0", "READ,7"})
  void transferCompletesOnlyAfterItsSlowestChunk(Verb verb, int slowest) {
    long chunk = connection.queue().link().chunkBytes();
    Grant local = near.allocate(CHUNKS * chunk);
    Grant remote = far.allocate(CHUNKS * chunk);
    Bytes.fill((verb == Verb.WRITE ? local : remote).memory(), 1);

    RecordedTransfer transfer = connection.add(verb, local, 0, remote.ref(), 0, CHUNKS * chunk);
    try (var _ = StandInFabric.delay(remote.base() + slowest * chunk)) {
      runAllButDelayed();
      assertThat(transfer.hasResult()).isFalse();
      assertThat(local.memory().mismatch(remote.memory()) / chunk).isEqualTo(slowest);
    }
    connection.finish();

    transfer.assertCompleted();
    Bytes.assertSame(local.memory(), remote.memory());
  }

  @Test
  void refusalFailsNeitherTheLinkNorARequestThatWasPostedBeforeIt() {
    Link link = connection.queue().link();
    Grant source = near.allocate(8);
    Grant target = far.allocate(8);
    Grant dead = far.allocate(8);
    far.revoke(dead);

    RecordedTransfer slow = connection.add(Verb.WRITE, source, 0, target.ref(), 0, 8);
    RecordedTransfer bad = connection.add(Verb.WRITE, source, 0, dead.ref(), 0, 8);
    try (var _ = StandInFabric.delay(target.base())) {
      runAllButDelayed();
      assertThat(bad.assertFailed(Fault.STALE_HANDLE).touched()).isFalse();
      assertThat(slow.hasResult()).isFalse();
    }
    connection.finish();

    slow.assertCompleted();
    assertThat(connection.queue().link()).isSameAs(link);
  }

  @Test
  void readThatItsLinkGaveUpIsLostAndNeverLands() {
    Grant local = near.allocate(8);
    Grant remote = far.allocate(8);
    Bytes.fill(remote.memory(), 1);

    RecordedTransfer read = connection.add(Verb.READ, local, 0, remote.ref(), 0, 8);
    try (var _ = StandInFabric.delay(remote.base())) {
      runAllButDelayed();
      connection.queue().detach("cut");
    }
    // Had the first read stayed in the fabric, it would have run by the end of this wait.
    try (var _ = StandInFabric.delay(remote.base() + 1);
        var second = new TestConnection(near.device(), far.device())) {
      second.add(Verb.READ, near.allocate(1), 0, remote.ref(), 1, 1);
      second.queue().pump(System.nanoTime());
      StandInFabric.awaitOnlyDelayed();
    }

    read.assertFailed(Fault.TRANSPORT_ERROR);
    Bytes.assertZero(local.memory());
  }

  @Test
  void closingOneLinkToAPeerLeavesAnotherWorking() {
    new TestConnection(near.device(), far.device()).close();

    connection.run(Verb.WRITE, near.allocate(8), far.allocate(8).ref()).assertCompleted();
  }

  private void runAllButDelayed() {
    connection.queue().pump(System.nanoTime());
    StandInFabric.awaitOnlyDelayed();
    connection.queue().pump(System.nanoTime());
  }

  @Test
  void refusalByAnOlderProviderFailsAlone() {
    try (TestNode old = new TestSettings().device("efa_old").node();
        var link = new TestConnection(old.device(), far.device())) {
      Grant dead = far.allocate(8);
      far.revoke(dead);
      RecordedTransfer bad = link.add(Verb.WRITE, old.allocate(8), 0, dead.ref(), 0, 8);
      RecordedTransfer good = link.add(Verb.WRITE, old.allocate(8), 0, far.allocate(8).ref(), 0, 8);
      link.finish();

      bad.assertFailed(Fault.STALE_HANDLE);
      good.assertCompleted();
    }
  }
}
