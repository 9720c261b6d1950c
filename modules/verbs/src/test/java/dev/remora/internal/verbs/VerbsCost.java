package dev.remora.internal.verbs;

import com.sun.management.ThreadMXBean;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Link;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * Prints what a write costs through a verbs link and through a C loop. It needs the libraries of
 * {@link NothingProvider}, and fails unless both sides finish the same requests in every round.
 */
final class VerbsCost {
  private static final int ROUNDS = Integer.getInteger("rounds", 21);
  private static final int WARM_UP_ROUNDS = Integer.getInteger("warmUpRounds", 20);
  private static final int WRITES_A_ROUND = 1 << 18;

  /** The default of {@code remora.verbs.send-queue-depth}, which {@code loop.c} has too. */
  private static final int DEPTH = 512;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** The nanoseconds of each side, and the link's heap bytes, for one write. */
  private record Round(double linkNanos, double cNanos, double heapBytes) {}

  private final int bytes;
  private final int perDoorbell;
  private final LinkLoop linkLoop;
  private final CLoop cLoop;
  private final List<Round> rounds = new ArrayList<>();

  private VerbsCost(TestNode node, Link link, int bytes, int perDoorbell) {
    this.bytes = bytes;
    this.perDoorbell = perDoorbell;
    Grant local = node.allocate((long) bytes * perDoorbell);
    local.memory().fill((byte) 7);
    GrantRef remote = node.allocate((long) bytes * perDoorbell).ref();
    List<Chunk> writes = CutWrites.of(local, remote, bytes, perDoorbell);
    linkLoop = new LinkLoop(link, writes);
    cLoop = new CLoop(writes);
  }

  public static void main(String[] args) {
    try (TestNode node = new TestSettings().sendQueueDepth(DEPTH).node();
        var connection = new TestConnection(node.device(), node.device())) {
      Link link = connection.queue().link();
      List<VerbsCost> cases =
          List.of(
              new VerbsCost(node, link, 8, 1),
              new VerbsCost(node, link, 8, 32),
              new VerbsCost(node, link, 4096, 1),
              new VerbsCost(node, link, 4096, 32));
      // The cases take turns too, so that the JIT cannot fit the code to one of them.
      for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        for (VerbsCost each : cases) {
          Round result = each.runRound();
          if (round >= 0) {
            each.rounds.add(result);
          }
        }
      }
      System.out.println(
          "| write | a doorbell | link, ns | C, ns | ratio | ratio's quartiles | heap, B |");
      System.out.println("|---|---|---|---|---|---|---|");
      cases.forEach(each -> System.out.println(each.row()));
    }
  }

  private Round runRound() {
    int doorbells = WRITES_A_ROUND / perDoorbell;
    CLoop.takeDigest();
    long heapBefore = THREADS.getCurrentThreadAllocatedBytes();
    long linkStart = System.nanoTime();
    long linkDone = linkLoop.run(doorbells);
    double linkNanos = (double) (System.nanoTime() - linkStart);
    double heapBytes = (double) (THREADS.getCurrentThreadAllocatedBytes() - heapBefore);
    long linkDigest = CLoop.takeDigest();

    long cStart = System.nanoTime();
    long cDone = cLoop.run(doorbells);
    double cNanos = (double) (System.nanoTime() - cStart);

    long wanted = (long) bytes * WRITES_A_ROUND;
    if (linkDone != wanted || cDone != wanted) {
      throw new IllegalStateException(
          "of %d bytes, the link finished %d and C %d".formatted(wanted, linkDone, cDone));
    }
    if (linkDigest != CLoop.takeDigest()) {
      throw new IllegalStateException("the link and loop.c post different requests");
    }
    return new Round(
        linkNanos / WRITES_A_ROUND, cNanos / WRITES_A_ROUND, heapBytes / WRITES_A_ROUND);
  }

  private String row() {
    ToDoubleFunction<Round> ratio = round -> round.linkNanos / round.cNanos;
    return String.format(
        Locale.ROOT,
        "| %d B | %d | %.1f | %.1f | %.2f | %.2f to %.2f | %.3f |",
        bytes,
        perDoorbell,
        quantile(Round::linkNanos, 0.5),
        quantile(Round::cNanos, 0.5),
        quantile(ratio, 0.5),
        quantile(ratio, 0.25),
        quantile(ratio, 0.75),
        rounds.stream().mapToDouble(Round::heapBytes).average().orElseThrow());
  }

  private double quantile(ToDoubleFunction<Round> figure, double share) {
    double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
    return sorted[(int) Math.round(share * (sorted.length - 1))];
  }
}
