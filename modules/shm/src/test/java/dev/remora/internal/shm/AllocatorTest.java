package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.shm.alloc.SlabAllocator;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocatorTest extends ShmFixture {
  private Block allocate(long size) {
    return ((Allocator) far.device()).allocate(size);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 100, 4096, 5000, (3 << 20) + 1, SlabAllocator.WARM_BYTES + 1})
  void reusedMemoryIsZeroed(long size) {
    Block first = allocate(size);
    first.segment().fill((byte) -1);
    TestNode.release(first);

    Block second = allocate(size);

    assertThat(second.segment().address()).isEqualTo(first.segment().address());
    Bytes.assertZero(second.segment());
    TestNode.release(second);
  }

  @Test
  void useAfterReleaseThrows() {
    Block block = allocate(64);
    TestNode.release(block);
    assertThatThrownBy(() -> block.segment().get(JAVA_BYTE, 0))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void freedMemoryBeyondTheWarmBudgetGoesBackToTheSystem() throws Exception {
    List<Block> blocks = Stream.generate(() -> allocate(4 << 20)).limit(40).toList();
    blocks.forEach(block -> block.segment().fill((byte) 1));
    assertThat(Footprint.residentBytes(far.device())).isEqualTo(160 << 20);

    blocks.forEach(TestNode::release);

    assertThat(Footprint.residentBytes(far.device())).isEqualTo(SlabAllocator.WARM_BYTES);
  }

  @Test
  void freedMemoryServesAnySize() throws Exception {
    for (int size : new int[] {2048, 1024, 512, 1 << 20, 4096, 4 << 20, 2048}) {
      fillAndRelease(4 << 20, size);

      assertThat(Footprint.residentBytes(far.device())).as("after %d", size).isEqualTo(4 << 20);
    }
  }

  @Test
  void pagesOfSmallBlocksCountAgainstTheWarmBudget() throws Exception {
    List<Block> large = Stream.generate(() -> allocate(16 << 20)).limit(4).toList();
    large.forEach(block -> block.segment().fill((byte) 1));
    fillAndRelease(4 << 20, 2048);
    large.forEach(TestNode::release);

    assertThat(Footprint.residentBytes(far.device())).isEqualTo(SlabAllocator.WARM_BYTES);
  }

  private void fillAndRelease(int bytes, int size) {
    List<Block> blocks = Stream.generate(() -> allocate(size)).limit(bytes / size).toList();
    for (Block block : blocks) {
      Bytes.assertZero(block.segment());
      block.segment().fill((byte) 1);
    }
    blocks.forEach(TestNode::release);
  }

  @ParameterizedTest
  @ValueSource(longs = {1L << 46, (1L << 62) + 1, Long.MAX_VALUE})
  void absurdSizeIsOutOfMemory(long size) {
    assertThatThrownBy(() -> allocate(size))
        .hasMessageContaining(size + " bytes")
        .isInstanceOfSatisfying(
            TransportException.class, e -> assertThat(e.fault()).isEqualTo(Fault.OUT_OF_MEMORY));
  }

  @Test
  void memoryIsNotReusedWhileItIsRegistered() {
    Block block = allocate(64);
    Grant forgotten = far.grant(block.segment().asSlice(8));
    TestNode.release(block);

    assertThat(far.allocate(64).memory().address()).isNotEqualTo(block.segment().address());
    far.revoke(forgotten);
    assertThat(far.allocate(64).memory().address()).isEqualTo(block.segment().address());
  }

  @Test
  void blockOutlivesItsDevice() {
    Block block = allocate(5000);
    Bytes.fill(block.segment(), 1);

    far.device().close();

    Bytes.assertSame(block.segment(), Bytes.fill(near.register(5000).memory(), 1));
    assertThatThrownBy(() -> allocate(1)).isInstanceOf(TransportException.class);
    assertThat(block.tryRelease()).isTrue();
  }
}
