package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.spi.Device;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class AllocatorPropertyTest {
  /** A size allocates that much; a negative number releases one of the open blocks. */
  @Provide
  Arbitrary<List<Integer>> steps() {
    return Arbitraries.oneOf(
            Arbitraries.integers().between(-100, -1),
            Arbitraries.integers().between(-100, 200),
            Arbitraries.integers().between(2000, 9000),
            Arbitraries.integers().between(500_000, 1_100_000))
        .list()
        .ofMinSize(20)
        .ofMaxSize(80);
  }

  @Property(tries = 60, seed = "1")
  void blocksAreAlignedZeroedAndNeverOverlap(@ForAll("steps") List<Integer> steps) {
    List<Block> open = new ArrayList<>();
    try (Device device = Prerequisite.device(ShmDevice.open())) {
      for (int step : steps) {
        if (step >= 0) {
          Block block = ((Allocator) device).allocate(step);
          MemorySegment memory = block.segment();
          assertThat(memory.byteSize()).isEqualTo(step);
          assertThat(memory.address() % 64).isZero();
          assertThat(open).allMatch(other -> other.segment().asOverlappingSlice(memory).isEmpty());
          open.add(block);
          Bytes.assertZero(memory);
          Bytes.fill(memory, memory.address());
        } else if (!open.isEmpty()) {
          checkAndRelease(open.remove(-step % open.size()));
        }
      }
      open.forEach(AllocatorPropertyTest::checkAndRelease);
    } finally {
      open.forEach(TestNode::release);
    }
  }

  private static void checkAndRelease(Block block) {
    MemorySegment memory = block.segment();
    var expected = MemorySegment.ofArray(new byte[(int) memory.byteSize()]);
    Bytes.assertSame(memory, Bytes.fill(expected, memory.address()));
    TestNode.release(block);
  }
}
