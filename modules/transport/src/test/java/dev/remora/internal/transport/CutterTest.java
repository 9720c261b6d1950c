package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** How transfers of many pieces, and their notifications, are cut for links that come and go. */
class CutterTest {
  private static final int SPAN = 2000;
  private static final Grant GRANT = new GrantTable().add(MemorySegment.NULL.reinterpret(2 * SPAN));

  @Property(seed = "1", tries = 500)
  void eachByteMovesOnceAndTheNotificationComesOnceAfterAll(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    Pieces pieces = randomPieces(random);
    Order plain = Order.move(Verb.WRITE, pieces, GRANT.ref());
    boolean notifies = random.nextBoolean();
    var transfer = new RecordedTransfer(notifies ? plain.withImmediate(7) : plain, 1);
    List<Long> expected = new ArrayList<>();
    for (int i = 0; i < pieces.count(); i++) {
      addBytes(expected, pieces.localOffset(i), pieces.remoteOffset(i), pieces.length(i));
    }
    var queue = new TransferQueue(0, false);
    queue.add(transfer);

    List<Long> moved = new ArrayList<>();
    int notifications = 0;
    for (ScriptedLink link = attach(queue, random); !link.held.isEmpty(); ) {
      assertThat(transfer.hasResult()).isFalse();
      if (random.nextInt(4) == 0) {
        queue.detach("cut");
        link = attach(queue, random);
        continue;
      }
      int index = random.nextInt(link.held.size());
      Work work = link.held.get(index);
      int before = moved.size();
      for (int i = 0; i < work.pieces(); i++) {
        addBytes(moved, work.localOffset(i), work.remoteOffset(i), work.length(i));
      }
      assertThat(moved.size() - before).isEqualTo(work.length());
      if (work.immediate().isPresent()) {
        notifications++;
        assertThat(link.held).hasSize(1);
        assertThat(moved).hasSameSizeAs(expected);
      }
      link.end(index, WorkStatus.DONE);
      queue.pump(0);
      queue.pump(0);
    }

    transfer.assertCompleted();
    assertThat(moved.stream().sorted().toList()).isEqualTo(expected.stream().sorted().toList());
    assertThat(notifications).isEqualTo(notifies ? 1 : 0);
  }

  @Test
  void writeWithAnImmediateIsTakenApartForALinkThatCannotCarryIt() {
    var queue = new TransferQueue(0, false);
    Pieces range = new Pieces.Range(GRANT, 0, 0, 8);
    var transfer =
        new RecordedTransfer(Order.move(Verb.WRITE, range, GRANT.ref()).withImmediate(7), 1);
    queue.add(transfer);
    ScriptedLink able = attach(queue, 100, new Abilities(1, 1, Abilities.Atomics.NIC, true, true));
    assertThat(able.held).singleElement().matches(work -> work.immediate().isPresent());
    queue.detach("cut");

    ScriptedLink plain = attach(queue, 100, Abilities.PLAIN);
    for (Verb verb : List.of(Verb.WRITE, Verb.SEND)) {
      assertThat(plain.held).extracting(Work::verb).containsExactly(verb);
      assertThat(plain.held.getFirst().immediate().isPresent()).isEqualTo(verb == Verb.SEND);
      plain.end(0, WorkStatus.DONE);
      queue.pump(0);
      queue.pump(0);
    }
    transfer.assertCompleted();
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
            random.nextBoolean());
    return attach(queue, random.nextInt(1, 200), abilities);
  }

  private static ScriptedLink attach(TransferQueue queue, long chunkBytes, Abilities abilities) {
    var link = new ScriptedLink(chunkBytes, 4);
    link.abilities = abilities;
    link.onClose = WorkStatus.NOT_RUN;
    queue.attach(link);
    queue.pump(0);
    return link;
  }
}
