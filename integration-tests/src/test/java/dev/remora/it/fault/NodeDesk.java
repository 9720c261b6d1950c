package dev.remora.it.fault;

import static dev.remora.Results.get;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.Results;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.SerializationExtension;

/**
 * A node's two counters and its inbox, which last as long as it does. A message's immediate is its
 * number, from which its kind and its bytes follow.
 */
final class NodeDesk {
  private static final int PATTERN_BYTES = 50_000;
  private static final int MAX_MESSAGE_BYTES = 40_000;
  private static final int CELL_BYTES = 64;
  private static final int CELLS = 1 << 16;

  private final Serialization serialization;
  private final RdmaRegion pattern;
  private final RdmaRegion cells;
  private final String handles;
  private final Queue<String> arrived = new ConcurrentLinkedQueue<>();

  NodeDesk(ActorSystem<?> system) {
    Rdma rdma = Rdma.get(system);
    serialization = SerializationExtension.get(system);
    pattern = Results.filled(rdma, PATTERN_BYTES, 1);
    cells = get(rdma.allocate((long) CELLS * CELL_BYTES));
    ActorRef<RdmaArrival> receiver =
        system.systemActorOf(Behaviors.receiveMessage(this::onArrival), "receiver", Props.empty());
    RdmaInbox inbox =
        get(
            rdma.openInbox(
                InboxOptions.defaults().withSlots(4).withMaxMessageSize(MAX_MESSAGE_BYTES),
                receiver));
    handles =
        String.join(
            " ",
            Words.of(get(rdma.allocate(8)).buffer()),
            Words.of(get(rdma.register(Arena.ofAuto().allocate(8, 8))).buffer()),
            Base64.getEncoder().encodeToString(serialization.serialize(inbox).get()),
            Words.of(cells.buffer()));
  }

  static boolean isNotification(int number) {
    return number % 3 == 0;
  }

  /** An allocated counter, a registered one, the inbox, and the target of notifying puts. */
  String handles() {
    return handles;
  }

  RdmaOp message(Words words) {
    var inbox =
        serialization.deserialize(Base64.getDecoder().decode(words.next()), RdmaInbox.class).get();
    RdmaBuffer target = words.buffer();
    int number = (int) words.number();
    RdmaBuffer source = pattern.buffer().slice(offsetOf(number), lengthOf(number));
    if (isNotification(number)) {
      return RdmaOp.put(source, target.slice(cellOf(number), CELL_BYTES)).notifying(inbox, number);
    }
    return source.size() == 0
        ? RdmaOp.signal(inbox, number)
        : RdmaOp.send(source, inbox).withImmediate(number);
  }

  /** The numbers that have arrived since the last call, each with whether its bytes were right. */
  String takeArrivals() {
    return Stream.generate(arrived::poll)
        .takeWhile(Objects::nonNull)
        .collect(Collectors.joining(" "));
  }

  private Behavior<RdmaArrival> onArrival(RdmaArrival arrival) {
    int number = arrival.immediate().orElseThrow();
    MemorySegment bytes =
        isNotification(number)
            ? cells.segment().asSlice(cellOf(number), CELL_BYTES)
            : MemorySegment.ofArray(arrival.bytes().toArray());
    arrived.add(
        number
            + " "
            + (bytes.mismatch(pattern.segment().asSlice(offsetOf(number), lengthOf(number)))
                == -1));
    arrival.release();
    return Behaviors.same();
  }

  private static long offsetOf(int number) {
    return number % 9973;
  }

  private static long lengthOf(int number) {
    return isNotification(number)
        ? CELL_BYTES
        : number % 3 == 1 ? 0 : number * 7919L % MAX_MESSAGE_BYTES;
  }

  private static long cellOf(int number) {
    return (long) (number % CELLS) * CELL_BYTES;
  }
}
