package dev.remora.internal.broadcast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.broadcast.SimulatedCluster.Fetched;
import dev.remora.internal.broadcast.SimulatedCluster.Memory;
import dev.remora.internal.broadcast.SimulatedCluster.Node;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.transport.base.Fault;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of publications on simulated nodes, under faults. */
class PublicationsTest {
  private static final long SIZE = 8 << 20;

  private final SimulatedCluster cluster = new SimulatedCluster(5, 100, 1);
  private final Node publisher = cluster.nodes.getFirst();
  private final Memory source = publisher.allocate(SIZE).filled();
  private final Publication publication = publisher.publish(source);

  private Fetched begin(int node) {
    Fetched fetched = cluster.nodes.get(node).fetch(publication);
    cluster.links.runUntil(() -> fetched.memory.stored > 0);
    return fetched;
  }

  private Fetched whole(Fetched fetched) {
    cluster.links.runUntil(() -> fetched.result != null);
    assertThat(fetched.result).isInstanceOf(RdmaResult.Completed.class);
    assertThat(fetched.memory.blocks).isEqualTo(source.blocks);
    return fetched;
  }

  private String failure(Fetched fetched, RdmaResult.Reason reason) {
    cluster.links.runUntil(() -> fetched.result != null);
    assertThat(fetched.result)
        .isInstanceOfSatisfying(
            RdmaResult.Failed.class,
            it -> assertThat(it.reason()).as(it.message()).isEqualTo(reason));
    return ((RdmaResult.Failed) fetched.result).message();
  }

  private Fetched fetch(int node) {
    return cluster.nodes.get(node).fetch(publication);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void withdrawalWaitsForASlowFetchAndRefusesLaterOnes(int withdrawer) {
    cluster.nodes.get(1).link.bytesPerNano /= 100;
    Fetched slow = begin(1);

    var done = cluster.nodes.get(withdrawer).relay.withdraw(publication);
    cluster.links.runFor(Duration.ofSeconds(1));
    assertThat(failure(fetch(2), RdmaResult.Reason.STALE_HANDLE)).contains("withdrawn");
    cluster.links.runUntil(done::isDone);

    assertThat(slow.result).isNotNull();
    whole(slow);
    assertThat(done).isCompleted();
    assertThat(source.loans).isEmpty();
    cluster.links.runDry();
    assertThat(slow.memory.loans).isEmpty();
  }

  @Test
  void withdrawalDoesNotWaitForEverForAFrozenFetch() {
    begin(1);
    cluster.nodes.get(1).stopped = true;

    var done = publisher.relay.withdraw(publication);
    cluster.links.runFor(Duration.ofSeconds(29));
    assertThat(done).isNotDone();
    cluster.links.runFor(Duration.ofSeconds(2));

    assertThat(done).isCompleted();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void fetchesOutliveThePublisherOnceAWholeCopyExists(boolean isRemoved) {
    whole(fetch(1));
    List<Fetched> running = List.of(begin(2), begin(3));

    publisher.stopped = true;
    if (isRemoved) {
      cluster.remove(publisher);
    }

    running.forEach(this::whole);
    whole(fetch(4));
  }

  @Test
  void fetchFailsWithTheCauseIfThePublisherTakesTheOnlyCopyAlong() {
    Fetched running = begin(1);
    publisher.stopped = true;
    assertThat(failure(fetch(2), RdmaResult.Reason.UNREACHABLE))
        .contains("no member has a whole copy");

    cluster.remove(publisher);

    assertThat(failure(running, RdmaResult.Reason.STALE_HANDLE)).contains("has left the cluster");
    failure(fetch(3), RdmaResult.Reason.STALE_HANDLE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withdrawnPublicationDoesNotComeBackWithoutItsPublisher(boolean beforeItsDeath) {
    whole(fetch(1));
    if (!beforeItsDeath) {
      cluster.remove(publisher);
    }
    var done = cluster.nodes.get(2).relay.withdraw(publication);
    cluster.links.runUntil(done::isDone);
    cluster.remove(publisher);

    failure(fetch(3), RdmaResult.Reason.STALE_HANDLE);
  }

  @Test
  void withdrawalWaitsForAFetchThatThePublisherItselfHasJustBegun() {
    Fetched own = fetch(0);

    var done = publisher.relay.withdraw(publication);

    whole(own);
    cluster.links.runUntil(done::isDone);
  }

  @Test
  void withdrawalCompletesOnlyWhenTheCopiesCannotBeRead() {
    Fetched copy = whole(fetch(1));
    cluster.nodes.get(1).revocationDelay = Duration.ofMillis(300);

    var done = cluster.nodes.get(1).relay.withdraw(publication);
    cluster.links.runUntil(done::isDone);

    assertThat(copy.memory.loans).isEmpty();
  }

  @Test
  void withdrawalWithoutThePublisherEndsTheCopiesAfterTheFetchesThatHaveBegun() {
    Fetched first = whole(fetch(1));
    source.release();
    cluster.links.runDry();
    cluster.nodes.get(2).link.bytesPerNano /= 50;
    Fetched slow = begin(2);
    cluster.remove(publisher);

    assertThat(cluster.nodes.get(3).relay.withdraw(publication)).isCompleted();

    whole(slow);
    cluster.links.runDry();
    assertThat(first.memory.loans).isEmpty();
    assertThat(slow.memory.loans).isEmpty();
  }

  @Test
  void withdrawalEndsACopyThatWasMadeWhileThePublisherPaused() {
    Fetched first = whole(fetch(1));
    cluster.links.runDry();
    publisher.pause(Duration.ofSeconds(5));
    Fetched second = whole(fetch(2));
    first.memory.release();
    cluster.links.runDry();

    var done = publisher.relay.withdraw(publication);
    cluster.links.runDry();

    assertThat(done).isCompleted();
    assertThat(second.memory.loans).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"OUT_OF_MEMORY", "OVERLOADED", "SHUT_DOWN"})
  void parentAtItsLimitIsPassedOverAndTheLimitOfAllFailsTheFetch(Fault refusal) {
    whole(fetch(1));
    cluster.nodes.get(1).refusal = refusal;

    Node neighbour = cluster.add(cluster.nodes.get(1).link);
    whole(neighbour.fetch(publication));

    neighbour.refusal = refusal;
    publisher.refusal = refusal;
    failure(fetch(2), RdmaResult.Reason.valueOf(refusal.name()));
  }

  @Test
  void targetOnTheSourcesNodeIsNotWrittenAfterTheResult() {
    Memory target = publisher.allocate(SIZE);
    publisher.storeDelay = Duration.ofMillis(400);
    List<RdmaResult> results = new ArrayList<>();

    publisher.relay.push(
        RdmaOp.broadcast(source.buffer, List.of(target.buffer)),
        cluster.links.now() + TimeUnit.MILLISECONDS.toNanos(500),
        results::add);
    cluster.links.runUntil(() -> !results.isEmpty());
    int stored = target.stored;
    cluster.links.runDry();

    assertThat(results).singleElement().isInstanceOf(RdmaResult.Failed.class);
    assertThat(target.stored).isPositive().isEqualTo(stored);
  }

  @Test
  void targetThatOverlapsTheSourceIsRefused() {
    RdmaBuffer all = publisher.allocate(2 * SIZE).filled().buffer;
    List<RdmaResult> parts = new ArrayList<>();

    publisher.relay.push(
        RdmaOp.broadcast(
            all.slice(0, SIZE),
            List.of(all.slice(SIZE - 1, SIZE), all.slice(SIZE, SIZE), all.slice(0, SIZE))),
        TimeUnit.MINUTES.toNanos(1),
        it -> parts.addAll(it.parts()));
    cluster.links.runDry();

    assertThat(parts)
        .map(it -> it instanceof RdmaResult.Failed f ? f.reason() + " " + f.outcome() : "done")
        .containsExactly("INVALID NOT_APPLIED", "done", "done");
  }

  @Test
  void trackerForgetsTheWorkersThatHaveGone() {
    Fetched previous = whole(fetch(1));
    source.release();
    Node origin = cluster.nodes.get(2);
    var id = new NodeId(origin.id.address(), origin.id.incarnation());
    var remembered = new WeakReference<>(id);
    origin.sendsAs = id;
    id = null;

    for (int node : List.of(2, 3, 4, 3, 4, 3)) {
      Fetched next = whole(fetch(node));
      origin.sendsAs = origin.id;
      previous.memory.release();
      cluster.links.runDry();
      previous = next;
    }
    System.gc();

    assertThat(remembered.get()).isNull();
  }

  @Test
  void changedSourceFailsTheFetchAndItsBlockIsNeverStored() {
    source.blocks[40]++;

    Fetched fetched = fetch(1);

    assertThat(failure(fetched, RdmaResult.Reason.INVALID))
        .contains("have changed since they were published");
    assertThat(fetched.memory.blocks[40]).isZero();
  }

  @Test
  void changedCopyIsPassedOverAndServesNoMore() {
    Fetched first = whole(fetch(1));
    first.memory.blocks[5]++;

    whole(cluster.add(cluster.nodes.get(1).link).fetch(publication));

    assertThat(first.memory.loans).isEmpty();
  }

  @Test
  void copiesServeAfterTheSourceIsReleasedUntilTheyAreToo() {
    Fetched first = whole(fetch(1));
    source.release();
    Fetched second = whole(fetch(2));

    first.memory.release();
    second.memory.release();

    failure(fetch(3), RdmaResult.Reason.STALE_HANDLE);
    cluster.links.runDry();
  }

  /** Afterwards no timer is set, and no node holds scratch memory or serves anything. */
  @Property(seed = "1", tries = 150)
  void everyLivingNodeGetsTheBytesUnderLossesDeathsAndSlowLinks(
      @ForAll long seed, @ForAll boolean pushed) {
    var own = new SimulatedCluster(1, 1000, seed);
    Random random = own.random;
    Node origin = own.nodes.getFirst();
    long size = random.nextInt(4) == 0 ? random.nextInt(3) : random.nextLong(24 << 20);
    Memory bytes = origin.allocate(size).filled();
    for (int left = random.nextInt(1, 20); left > 0; left--) {
      Node node =
          random.nextInt(3) == 0
              ? own.add(own.nodes.get(random.nextInt(own.nodes.size())).link)
              : own.addHost();
      node.link.bytesPerNano /= random.nextInt(8) == 0 ? 5 : 1;
      if (random.nextInt(5) == 0) {
        own.links.after(
            random.nextLong(300_000_000),
            random.nextBoolean() ? () -> own.remove(node) : () -> node.stopped = true);
      }
    }
    own.loss = random.nextBoolean() ? 0.02 : 0;
    List<Node> receivers = List.copyOf(own.nodes.subList(1, own.nodes.size()));
    List<Memory> copies = new ArrayList<>();
    List<RdmaResult> results = new ArrayList<>();

    if (pushed) {
      receivers.forEach(it -> copies.add(it.allocate(size)));
      origin.relay.push(
          RdmaOp.broadcast(bytes.buffer, copies.stream().map(it -> it.buffer).toList()),
          TimeUnit.MINUTES.toNanos(2),
          it -> results.addAll(it.parts()));
      own.links.runDry();
    } else {
      Publication published = origin.publish(bytes);
      List<Fetched> all = new ArrayList<>();
      for (Node receiver : receivers) {
        own.links.runFor(Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(100)));
        all.add(receiver.fetch(published));
      }
      own.links.runDry();
      var done = origin.relay.withdraw(published);
      own.links.runDry();
      assertThat(done).isCompleted();
      all.forEach(
          it -> {
            copies.add(it.memory);
            results.add(it.result);
          });
    }

    assertThat(bytes.loans).isEmpty();
    assertThat(results).hasSameSizeAs(receivers);
    boolean anyStopped = receivers.stream().anyMatch(it -> it.stopped);
    for (int i = 0; i < receivers.size(); i++) {
      if (!receivers.get(i).stopped) {
        assertThat(results.get(i)).isInstanceOf(RdmaResult.Completed.class);
        assertThat(copies.get(i).blocks).isEqualTo(bytes.blocks);
        assertThat(copies.get(i).loans).isEmpty();
        // A simulated get from a stopped node never ends.
        assertThat(anyStopped || receivers.get(i).scratchBlocks == 0).isTrue();
      }
    }
  }
}
