package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** How transfers of many pieces are cut for links that come and go. */
class CutterTest {
  private static final int SPAN = 2000;
  private static final Grant GRANT = new GrantTable().add(MemorySegment.NULL.reinterpret(2 * SPAN));

  @Property(seed = "1", tries = 500)
  void eachByteMovesOnce(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    Pieces pieces = randomPieces(random);
    Order plain = Order.move(Verb.WRITE, pieces, GRANT.ref());
    var transfer = new RecordedTransfer(plain, 1);
    List<Long> expected = new ArrayList<>();
    for (int i = 0; i < pieces.count(); i++) {
      addBytes(expected, pieces.localOffset(i), pieces.remoteOffset(i), pieces.length(i));
    }
    var queue = new TransferQueue(0, false, null);
    queue.add(transfer);

    List<Long> moved = new ArrayList<>();
    for (ScriptedLink link = attach(queue, random); !link.held.isEmpty(); ) {
      assertThat(transfer.hasResult()).isFalse();
      if (random.nextInt(4) == 0) {
        queue.detach("cut");
        link = attach(queue, random);
        continue;
      }
      int index = random.nextInt(link.held.size());
      Chunk chunk = link.held.get(index);
      int before = moved.size();
      for (int i = 0; i < chunk.pieces(); i++) {
        addBytes(moved, chunk.localOffset(i), chunk.remoteOffset(i), chunk.length(i));
      }
      assertThat(moved.size() - before).isEqualTo(chunk.length());

      link.end(index, ChunkStatus.DONE);
      queue.pump(0);
      queue.pump(0);
    }

    transfer.assertCompleted();
    assertThat(moved.stream().sorted().toList()).isEqualTo(expected.stream().sorted().toList());
  }

  private static Pieces randomPieces(SplittableRandom random) {
    int count = random.nextBoolean() ? 1 : random.nextInt(1, 20);
    if (random.nextBoolean()) {
      long[] localOffsets = random.nextBoolean() ? null : random.longs(count, 0, SPAN).toArray();
      return new Pieces.Rows(
          GRANT, 3, localOffsets, 5, random.longs(count, 0, SPAN).toArray(), random.nextInt(1, 40));
    }
    List<Pieces.Range> ranges = new ArrayList<>();
    for (long at = 5; ranges.size() < count; at += ranges.getLast().bytes()) {
      ranges.add(
          new Pieces.Range(
              GRANT, random.nextInt(SPAN), at, random.nextInt(count == 1 ? 0 : 1, 80)));
    }
    return new Pieces.Scattered(ranges);
  }

  /** Each byte as one number, made of where it comes from and where it goes. */
  private static void addBytes(List<Long> bytes, long local, long remote, long length) {
    LongStream.range(0, length).forEach(i -> bytes.add((local + i) << 32 | (remote + i)));
  }

  private static ScriptedLink attach(TransferQueue queue, SplittableRandom random) {
    var abilities =
        new Abilities(
            random.nextInt(1, 8),
            random.nextInt(1, 8),
            Abilities.Atomics.CPU,
            random.nextBoolean(),
            false);
    return attach(queue, random.nextInt(1, 200), abilities);
  }

  private static ScriptedLink attach(TransferQueue queue, long chunkBytes, Abilities abilities) {
    var link = new ScriptedLink(chunkBytes, 4);
    link.abilities = abilities;
    link.onClose = ChunkStatus.NOT_RUN;
    queue.attach(link);
    queue.pump(0);
    return link;
  }
}
