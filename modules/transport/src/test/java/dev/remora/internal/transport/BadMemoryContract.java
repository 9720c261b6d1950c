package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory that goes bad under a CPU's copy fails its own transfer, and no other. */
@Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class BadMemoryContract extends ConnectedDevices {
  private static final int SIZE = 32 << 20;
  private static final int CUT_OFF = 1 << 20;

  protected MappedFile file;

  @BeforeEach
  protected void mapFile() throws IOException {
    file = new MappedFile(SIZE);
  }

  @AfterEach
  protected void closeFile() throws IOException {
    file.close();
  }

  @ParameterizedTest
  @CsvSource({"WRITE,true", "WRITE,false", "READ,true", "READ,false"})
  protected void truncatedFileFailsItsTransferAndKeepsTheLink(Verb verb, boolean atNearEnd)
      throws IOException {
    assertFailsAlone(verb, atNearEnd, file.memory());
  }

  protected void assertFailsAlone(Verb verb, boolean atNearEnd, MemorySegment mapping)
      throws IOException {
    Link link = connection.queue().link();
    Grant local = atNearEnd ? near.grant(mapping) : near.allocate(SIZE);
    GrantRef remote = (atNearEnd ? far.allocate(SIZE) : far.grant(mapping)).ref();
    file.truncate();

    for (int length : new int[] {8, 512, 100_000, 3 << 20}) {
      RecordedTransfer before = connection.add(verb, local, 0, remote, 0, 64);
      RecordedTransfer bad = connection.add(verb, local, CUT_OFF, remote, CUT_OFF, length);
      RecordedTransfer after = connection.add(verb, local, 0, remote, 0, 10_000);
      connection.runUntil(
          () -> connection.queue().size() == 0 || connection.queue().link() == null);

      assertThat(connection.queue().link())
          .as("%s", connection.queue().lossDetail())
          .isSameAs(link);
      before.assertCompleted();
      bad.assertFailed(Fault.INVALID);
      after.assertCompleted();
    }
  }

  @Test
  protected void gatherFailsIfALaterPieceIsCutOff() throws IOException {
    Grant local = near.grant(file.memory());
    var ranges =
        List.of(new Pieces.Range(local, 0, 0, 64), new Pieces.Range(local, CUT_OFF, 64, 64));
    file.truncate();

    connection
        .run(Order.move(Verb.WRITE, new Pieces.Scattered(ranges), far.allocate(128).ref()))
        .assertFailed(Fault.INVALID);
  }

  @ParameterizedTest
  @CsvSource({"WRITE,true", "WRITE,false", "READ,true", "READ,false"})
  protected void localMemoryThatGoesBadMidwayFailsNoNeighbour(Verb verb, boolean closes)
      throws IOException {
    GrantRef remote = far.allocate(SIZE).ref();
    Grant good = near.allocate(64);
    RecordedTransfer before = connection.add(verb, good, 0, remote, 0, 64);
    RecordedTransfer bad = connection.add(verb, near.grant(file.memory()), 0, remote, 0, SIZE);
    connection.queue().pump(System.nanoTime());
    RecordedTransfer after = connection.add(verb, good, 0, remote, 0, 64);

    spoil(closes);
    connection.finish();

    before.assertCompleted();
    bad.assertFailed(Fault.INVALID);
    after.assertCompleted();
  }

  private void spoil(boolean closes) throws IOException {
    if (closes) {
      file.close();
    } else {
      file.truncate();
    }
  }
}
