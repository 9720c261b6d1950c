package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.util.ByteString;

/** Runs a random list of operations on some nodes, and the same on byte arrays. */
final class Model {
  private static final int REGION_BYTES = 4096;
  private static final int LANES = 4;
  private static final int LANE_BYTES = REGION_BYTES / LANES;

  /** A region and what it should hold. */
  private record Area(RdmaRegion region, ByteBuffer bytes) {}

  /** An operation, and the check of its result. */
  private record Step(RdmaOp op, Consumer<RdmaResult> check) {}

  private record Message(OptionalInt immediate, ByteString bytes) {}

  private final List<Member> members;
  private final SplittableRandom random;
  private final List<Area> areas = new ArrayList<>();
  private final List<Message> messages = new ArrayList<>();
  private final TestProbe<RdmaArrival> receiver;
  private final RdmaInbox inbox;

  Model(List<Member> members, long seed) {
    this.members = members;
    random = new SplittableRandom(seed);
    for (Member member : members) {
      Rdma rdma = member.rdma();
      for (RdmaRegion region :
          List.of(
              get(rdma.allocate(REGION_BYTES)),
              get(rdma.register(Arena.ofAuto().allocate(REGION_BYTES, 8))))) {
        byte[] bytes =
            Bytes.fill(region.segment(), random.nextLong()).toArray(ValueLayout.JAVA_BYTE);
        areas.add(new Area(region, ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder())));
      }
    }
    receiver = members.getFirst().kit().createTestProbe();
    inbox =
        get(
            members
                .getFirst()
                .rdma()
                .openInbox(
                    InboxOptions.defaults().withSlots(200).withMaxMessageSize(LANE_BYTES),
                    receiver.ref()));
  }

  void check() {
    for (int round = 0; round < 3; round++) {
      // The parts of a batch are not ordered, so each keeps to a lane of every region.
      Step step =
          random.nextBoolean()
              ? sequence(random.nextInt(LANES))
              : group(RdmaOp::batch, IntStream.range(0, LANES).mapToObj(this::sequence).toList());
      step.check.accept(get(ThreeNodes.run(pick(members), step.op)));
      areas.forEach(
          area -> Bytes.assertSame(area.region.segment(), MemorySegment.ofBuffer(area.bytes)));
    }
    assertThat(
            receiver.receiveSeveralMessages(messages.size(), PATIENCE).stream()
                .map(it -> new Message(it.immediate(), it.bytes())))
        .containsExactlyInAnyOrderElementsOf(messages);
    receiver.stop();
    areas.forEach(area -> get(area.region.release()));
  }

  private Step sequence(int lane) {
    // Steps between the same two regions make the stretches that a queue pair runs by itself.
    List<Step> steps = new ArrayList<>();
    for (int runs = random.nextInt(4); runs > 0; runs--) {
      Area near = pick(areas);
      Area far = pick(areas.stream().filter(it -> !it.region.equals(near.region)).toList());
      for (int left = random.nextInt(1, 5); left > 0; left--) {
        steps.add(step(near, far, lane * LANE_BYTES));
      }
    }
    return group(RdmaOp::sequence, steps);
  }

  private static Step group(Function<List<RdmaOp>, RdmaOp> kind, List<Step> steps) {
    return new Step(
        kind.apply(steps.stream().map(Step::op).toList()),
        result -> {
          assertThat(result.parts()).hasSameSizeAs(steps);
          IntStream.range(0, steps.size())
              .forEach(i -> steps.get(i).check.accept(result.parts().get(i)));
        });
  }

  private Step step(Area near, Area far, int lane) {
    int size = random.nextInt(random.nextBoolean() ? 20 : LANE_BYTES / 4);
    int count = random.nextInt(4);
    int here = lane + random.nextInt(LANE_BYTES - 3 * size);
    int there = lane + random.nextInt(LANE_BYTES - 3 * size);
    long[] anywhere = random.longs(count, lane, lane + LANE_BYTES - size).toArray();
    long[] apart = LongStream.range(0, count).map(i -> here + (count - 1 - i) * size).toArray();
    long[] packedHere = LongStream.range(0, count).map(i -> here + i * size).toArray();
    long[] packedThere = LongStream.range(0, count).map(i -> there + i * size).toArray();
    return switch (random.nextInt(9)) {
      case 0 ->
          moved(
              maybeNotifying(RdmaOp.put(slice(near, here, size), slice(far, there, size)), far),
              copy(near, here, far, there, size));
      case 1 ->
          moved(
              RdmaOp.get(slice(far, there, size), slice(near, here, size)),
              copy(far, there, near, here, size));
      case 2 ->
          moved(
              maybeNotifying(
                  RdmaOp.put(slices(near, anywhere, size), slice(far, there, 3 * size)), far),
              copy(near, anywhere, far, packedThere, size));
      case 3 ->
          moved(
              RdmaOp.get(slice(far, there, count * size), slices(near, apart, size)),
              copy(far, packedThere, near, apart, size));
      case 4 ->
          moved(
              RdmaOp.getRows(far.region.buffer(), anywhere, size, slice(near, here, 3 * size)),
              copy(far, anywhere, near, packedHere, size));
      case 5 ->
          moved(
              RdmaOp.getRows(far.region.buffer(), anywhere, size, near.region.buffer(), apart),
              copy(far, anywhere, near, apart, size));
      case 6 -> send(near, here, size);
      default -> atomic(far, there & -Long.BYTES);
    };
  }

  private RdmaOp maybeNotifying(RdmaOp.Put put, Area target) {
    if (!target.region.buffer().owner().equals(inbox.owner()) || random.nextBoolean()) {
      return put;
    }
    int immediate = random.nextInt();
    messages.add(new Message(OptionalInt.of(immediate), ByteString.emptyByteString()));
    return put.notifying(inbox, immediate);
  }

  private Step send(Area source, int at, int size) {
    OptionalInt immediate =
        random.nextBoolean() ? OptionalInt.of(random.nextInt()) : OptionalInt.empty();
    messages.add(new Message(immediate, ByteString.fromByteBuffer(source.bytes.slice(at, size))));
    RdmaOp.Send send = RdmaOp.send(slice(source, at, size), inbox);
    return moved(immediate.isPresent() ? send.withImmediate(immediate.getAsInt()) : send, size);
  }

  private Step atomic(Area area, int at) {
    long previous = area.bytes.getLong(at);
    long value = random.nextLong();
    long expected = previous + random.nextInt(2);
    boolean adds = random.nextBoolean();
    area.bytes.putLong(at, adds ? previous + value : expected == previous ? value : previous);
    RdmaBuffer word = slice(area, at, Long.BYTES);
    return new Step(
        adds ? RdmaOp.fetchAdd(word, value) : RdmaOp.compareSwap(word, expected, value),
        result -> assertThat(((RdmaResult.Completed) result).previous()).isEqualTo(previous));
  }

  private static Step moved(RdmaOp op, long bytes) {
    return new Step(
        op,
        result ->
            assertThat(((RdmaResult.Completed) result).bytes()).as("%s", op).isEqualTo(bytes));
  }

  private static long copy(Area source, long from, Area target, long to, int size) {
    target.bytes.put((int) to, source.bytes, (int) from, size);
    return size;
  }

  private static long copy(Area source, long[] from, Area target, long[] to, int size) {
    return IntStream.range(0, from.length)
        .mapToLong(i -> copy(source, from[i], target, to[i], size))
        .sum();
  }

  private static RdmaBuffer slice(Area area, long at, int size) {
    return area.region.buffer().slice(at, size);
  }

  private static List<RdmaBuffer> slices(Area area, long[] offsets, int size) {
    return LongStream.of(offsets).mapToObj(at -> slice(area, at, size)).toList();
  }

  private <T> T pick(List<T> list) {
    return list.get(random.nextInt(list.size()));
  }
}
