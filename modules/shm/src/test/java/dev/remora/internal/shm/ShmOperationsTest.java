package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.OperationsContract;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShmOperationsTest extends OperationsContract {
  @Override
  protected Availability open(GrantTable grants) {
    return ShmDevice.open();
  }

  @ParameterizedTest
  @ValueSource(longs = {-8, 86, Long.MAX_VALUE - 7, Long.MAX_VALUE, Long.MIN_VALUE})
  void rowsGoToTheirPlacesUnlessOneIsOutsideTheGrant(long outside) {
    MemorySegment memory = Bytes.fill(far.allocate(300).memory(), 1);
    GrantRef table = far.grant(memory.asSlice(100, 100)).ref();
    Grant local = near.allocate(40);
    long[] offsets = {-7, outside, 85};
    Order rows =
        Order.move(
            Verb.READ, new Pieces.Rows(local, 2, new long[] {30, 0, 10}, 7, offsets, 8), table);

    connection.run(rows).assertFailed(Fault.ACCESS_DENIED);
    Bytes.assertZero(local.memory());

    offsets[1] = 20;
    connection.run(rows).assertCompleted();
    Bytes.assertSame(local.memory().asSlice(32, 8), memory.asSlice(100, 8));
    Bytes.assertSame(local.memory().asSlice(2, 8), memory.asSlice(127, 8));
    Bytes.assertSame(local.memory().asSlice(12, 8), memory.asSlice(192, 8));
  }

  @Test
  void atomicOnRegisteredMemoryIsLeftToItsOwner() {
    Grant word = far.register(8);
    RecordedTransfer add = connection.run(Order.atomic(Verb.FETCH_ADD, word.ref(), 0, 1, 0));
    assertThat(add.assertFailed(Fault.UNSUPPORTED).touched()).isFalse();
    Bytes.assertZero(word.memory());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void gathersFromManySegmentsAndFailsIfAnyIsClosed(boolean allocated) {
    List<Block> blocks = Stream.generate(() -> Block.allocatePrivate(8)).limit(20).toList();
    List<Pieces.Range> ranges = new ArrayList<>();
    for (Block block : blocks) {
      ranges.add(
          new Pieces.Range(
              near.grant(Bytes.fill(block.segment(), ranges.size())), 0, 8L * ranges.size(), 8));
    }
    Grant target = allocated ? far.allocate(160) : far.register(160);
    Order gather = Order.move(Verb.WRITE, new Pieces.Scattered(ranges), target.ref());

    connection.run(gather).assertCompleted();
    ranges.forEach(
        it -> Bytes.assertSame(target.memory().asSlice(it.remoteOffset(), 8), it.local().memory()));

    for (Block block : blocks.reversed()) {
      TestNode.release(block);
      connection.run(gather).assertFailed(Fault.INVALID);
    }
  }
}
