package dev.remora.internal.broadcast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaOp;
import dev.remora.internal.broadcast.SimulatedCluster.Memory;
import dev.remora.internal.broadcast.SimulatedCluster.Node;
import dev.remora.internal.model.Publication;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How long broadcasts and fetches take in simulated time, as multiples of one transfer. */
class SchedulingTest {
  private static final long SIZE = 256 << 20;

  private SimulatedCluster cluster;
  private Memory source;
  private List<Memory> targets;
  private long startNanos;

  private void start(int receivers, int megabits) {
    cluster = new SimulatedCluster(receivers + 1, megabits, 1);
    source = cluster.nodes.getFirst().allocate(SIZE).filled();
  }

  private void begin(boolean pushed) {
    Node origin = cluster.nodes.getFirst();
    List<Node> receivers = cluster.nodes.subList(1, cluster.nodes.size());
    if (pushed) {
      targets = receivers.stream().map(it -> it.allocate(SIZE)).toList();
      origin.relay.push(
          RdmaOp.broadcast(source.buffer, targets.stream().map(it -> it.buffer).toList()),
          TimeUnit.MINUTES.toNanos(5),
          _ -> {});
    } else {
      Publication publication = origin.publish(source);
      targets = receivers.stream().map(it -> it.fetch(publication).memory).toList();
    }
    startNanos = cluster.links.now();
  }

  /** The time until all receivers but those with these numbers have all bytes. */
  private double finish(Integer... except) {
    List<Memory> awaited =
        IntStream.range(0, targets.size())
            .filter(it -> !List.of(except).contains(it + 1))
            .mapToObj(targets::get)
            .toList();
    awaited.forEach(target -> cluster.links.runUntil(() -> target.fullNanos >= 0));
    awaited.forEach(target -> assertThat(Arrays.equals(target.blocks, source.blocks)).isTrue());
    return (cluster.links.now() - startNanos) / cluster.nanosForOneTransfer(SIZE);
  }

  private void runForTransfers(double share) {
    cluster.links.runFor(Duration.ofNanos((long) (share * cluster.nanosForOneTransfer(SIZE))));
  }

  private long mostMessagesOfAReceiver() {
    return cluster.nodes.stream().skip(1).mapToLong(it -> it.messages).max().orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eightReceiversTakeAboutOneTransferAndLittleScratchMemory(boolean pushed) {
    start(8, 400);
    begin(pushed);

    assertThat(finish()).isBetween(1.0, 1.03);
    assertThat(cluster.nodes).allMatch(it -> it.mostScratchBlocks <= 20);
    // One announcement in and one out for each of the 1,024 blocks, and a few other messages.
    assertThat(mostMessagesOfAReceiver()).isLessThan(2600);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 8})
  void receiverThatStopsHalfwayCostsTheOthersLessThanTwoSeconds(int victim) {
    start(8, 400);
    begin(victim % 2 == 0);
    runForTransfers(0.5);

    cluster.nodes.get(victim).stopped = true;

    assertThat((finish(victim) - 1) * cluster.nanosForOneTransfer(SIZE)).isLessThan(1.5e9);
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0", "4, 0", "7, 0", "1, 0.3", "3, 0.3", "6, 0.55"})
  void receiverWithATenthOfTheRateCostsTheOthersLittle(int victim, double from) {
    start(8, 400);
    begin(victim % 2 == 0);
    runForTransfers(from);

    cluster.nodes.get(victim).link.bytesPerNano /= 10;

    assertThat(finish(victim)).isLessThan(1.25);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void twoSlowNeighboursArePassedToo(int first) {
    start(8, 400);
    cluster.nodes.subList(first, first + 2).forEach(it -> it.link.bytesPerNano /= 10);
    begin(true);

    assertThat(finish(first, first + 1)).isLessThan(1.5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachHostTakesTheBytesOverTheNetworkOnce(boolean pushed) {
    start(3, 1000);
    List<Links.Host> hosts = cluster.nodes.stream().map(it -> it.link).toList();
    hosts.forEach(host -> IntStream.range(0, 3).forEach(_ -> cluster.add(host)));
    begin(pushed);

    assertThat(finish()).isLessThan(1.05);
    assertThat(hosts.getFirst().receivedBytes).isZero();
    assertThat(hosts.subList(1, 4))
        .allSatisfy(it -> assertThat(it.receivedBytes).isBetween(SIZE, SIZE + SIZE / 100));
  }

  @Test
  void latecomersGetTheBytesFromManyWholeCopies() {
    start(8, 1000);
    Publication publication = cluster.nodes.getFirst().publish(source);
    targets = cluster.nodes.stream().skip(1).map(it -> it.fetch(publication).memory).toList();
    finish();
    cluster.links.runDry();
    startNanos = cluster.links.now();

    targets =
        Stream.generate(cluster::addHost).limit(9).map(it -> it.fetch(publication).memory).toList();

    assertThat(finish()).isLessThan(1.05);
    assertThat(cluster.nodes).allMatch(it -> it.link.sentBytes < 2.1 * SIZE);
  }

  @Test
  void manyReceiversFormTreesThatOutliveTheDeathOfATenth() {
    start(63, 1000);
    begin(false);
    runForTransfers(0.3);

    Integer[] victims = {2, 3, 4, 9, 20, 41};
    Stream.of(victims).forEach(it -> cluster.nodes.get(it).stopped = true);

    assertThat(finish(victims)).isLessThan(4);
  }

  /** Prints the figures of docs/performance.md. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("slow")
  void thousandReceiversTakeAtMostOneAndAHalfTransfersAndNoMoreMessagesEach(boolean pushed) {
    Map<Integer, Long> messages = new HashMap<>();
    for (int receivers : List.of(32, 1024)) {
      start(receivers, 1000);
      begin(pushed);
      double transfers = finish();
      messages.put(receivers, mostMessagesOfAReceiver());
      System.out.printf(
          "%s to %d: %.3f transfers; messages: %d at the busiest receiver, %d at the source%n",
          pushed ? "pushed" : "fetched",
          receivers,
          transfers,
          messages.get(receivers),
          cluster.nodes.getFirst().messages);
      assertThat(transfers).isLessThan(1.5);
    }
    assertThat(messages.get(1024)).isLessThan(2 * messages.get(32));
  }
}
