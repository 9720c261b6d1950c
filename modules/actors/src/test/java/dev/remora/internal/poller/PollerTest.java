package dev.remora.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.simulation.Simulation;
import dev.remora.internal.simulation.WatchedLink;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.LocalChannel;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.queue.Transfer;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The pollers alone. The test plays the peer actor. */
class PollerTest {
  private static final Grant LOCAL = new GrantTable().add(Arena.ofAuto().allocate(8));
  private static final Duration SECOND = Duration.ofSeconds(1);

  @RegisterExtension final Simulation sim = new Simulation();
  private final List<PathEvent> events = new ArrayList<>();
  private final TransportException why = new TransportException(Fault.UNREACHABLE, "closed");
  private ActorRef<PathEvent> parent;
  private Paths paths;
  private TransferPath path;
  private long lastPeer = 1000;

  /** Lists its results, because a poller would swallow an assertion about a second one. */
  private final class Write extends Transfer {
    final List<String> results = new CopyOnWriteArrayList<>();

    Write(Duration timeout) {
      super(
          Verb.WRITE,
          new Pieces.Range(LOCAL, 0, 0, 8),
          LOCAL.ref(),
          sim.clock.nanoTime() + timeout.toNanos());
    }

    @Override
    protected void onCompleted(String transport, long previous) {
      results.add("completed");
    }

    @Override
    protected void onFailed(Fault fault, String detail, boolean touched) {
      results.add(fault + (touched ? " touched" : ""));
    }

    @Override
    protected void onOutOfReach() {
      results.add("out of reach");
    }

    @Override
    protected void onSkipped() {
      results.add("skipped");
    }
  }

  @BeforeEach
  void start() {
    start("");
  }

  private void start(String settings) {
    Node node = sim.node("a", settings);
    parent =
        sim.spawn(
            Behaviors.<PathEvent>setup(
                context -> {
                  paths = new Paths(context, node, context.getSelf());
                  return Behaviors.receiveMessage(
                      event -> {
                        events.add(event);
                        return Behaviors.same();
                      });
                }));
    path = newPath();
  }

  private TransferPath newPath() {
    return paths.to(new NodeId(new Address("pekko", "s", "b", 1), ++lastPeer)).main();
  }

  private WatchedLink attach(TransferPath to) {
    var link = new WatchedLink();
    assertThat(to.attach(link)).isTrue();
    sim.settle();
    return link;
  }

  private Write add(TransferPath to, Duration timeout) {
    var write = new Write(timeout);
    to.add(write);
    return write;
  }

  private Write add() {
    Write write = add(path, SECOND);
    sim.settle();
    return write;
  }

  private void closeLostCarrier() {
    sim.settle();
    assertThat(events).filteredOn(PathEvent.Lost.class::isInstance).hasSize(1);
    events.stream()
        .filter(PathEvent.Lost.class::isInstance)
        .toList()
        .forEach(
            lost -> {
              events.remove(lost);
              lost.path().closeLentCarrier();
            });
    sim.settle();
  }

  private void stopActors() {
    sim.stop(parent);
    sim.settle();
  }

  @Test
  void idlePathsAreNotPolledWhileAnotherIsBusy() {
    start("spin = 100us");
    List<WatchedLink> idle = Stream.generate(() -> attach(newPath())).limit(500).toList();
    idle.forEach(link -> link.polls = 0);
    WatchedLink busy = attach(path);
    add(path, SECOND);
    sim.run(1000);
    assertThat(busy.polls).isGreaterThan(400);
    assertThat(idle).allMatch(link -> link.polls == 0);
  }

  @Test
  void pathSleepsAfterTheSpinAndIsWokenByItsLinkOrByWork() {
    start("spin = 100us");
    WatchedLink link = attach(path);
    Write first = add(path, SECOND);
    sim.run(100);
    sim.clock.advance(Duration.ofNanos(99_999), () -> {});
    assertThat(sim.run(100)).as("spins").isTrue();
    sim.clock.advance(Duration.ofNanos(1), () -> {});
    assertThat(sim.run(100)).as("spins").isFalse();

    link.end(ChunkStatus.DONE);
    sim.settle();
    assertThat(first.results).containsExactly("completed");
    link.finishesChunks = true;
    assertThat(add().results).containsExactly("completed");
  }

  @Test
  void workWithoutALinkAsksOnceAndAgainAfterARefusal() {
    List<Write> refused = List.of(add(), add());
    assertThat(events).containsExactly(new PathEvent.Wanted(path));
    path.refuse(why);
    sim.settle();
    assertThat(refused).allMatch(it -> it.results.equals(List.of("UNREACHABLE")));

    Write next = add();
    assertThat(events).hasSize(2);
    attach(path).end(ChunkStatus.DONE);
    sim.settle();
    assertThat(next.results).containsExactly("completed");
  }

  @Test
  void eachWaitingTransferEndsAtItsOwnDeadline() {
    Write late = add(path, Duration.ofDays(2));
    Write soon = add();
    sim.advanceMillis(999);
    assertThat(soon.results).isEmpty();
    sim.advanceMillis(1);
    assertThat(soon.results).containsExactly("TIMEOUT");
    sim.advance(Duration.ofDays(2).minusMillis(1001));
    assertThat(late.results).isEmpty();
    sim.advanceMillis(1);
    assertThat(late.results).containsExactly("TIMEOUT");
  }

  @Test
  void postedTransferMayCompleteWithinTheGrace() {
    WatchedLink link = attach(path);
    Write write = add();
    sim.advanceMillis(1249);
    link.end(ChunkStatus.DONE);
    sim.advance(SECOND);
    assertThat(write.results).containsExactly("completed");
    assertThat(events).isEmpty();
  }

  @Test
  void transferPastTheGraceEndsOnlyOnceThePeerActorHasClosedItsLink() {
    WatchedLink link = attach(path);
    Write write = add();
    sim.advanceMillis(1250);
    int polls = link.polls;
    Write next = add(path, Duration.ofHours(1));
    sim.advance(Duration.ofMinutes(1));
    assertThat(link.script.closed).isFalse();
    assertThat(link.polls).isEqualTo(polls);
    assertThat(write.results).isEmpty();

    closeLostCarrier();
    assertThat(link.script.closed).isTrue();
    assertThat(write.results).containsExactly("TIMEOUT touched");
    assertThat(next.results).isEmpty();
    assertThat(events).containsExactly(new PathEvent.Wanted(path));
  }

  @Test
  void chunkThatABrokenLinkDidNotRunGoesToTheNextLink() {
    WatchedLink link = attach(path);
    link.script.onClose = ChunkStatus.NOT_RUN;
    Write write = add();
    link.fail("cut");
    closeLostCarrier();
    attach(path).end(ChunkStatus.DONE);
    sim.settle();
    assertThat(write.results).containsExactly("completed");
  }

  @Test
  void unusedLinkThatFailsIsGivenUpAndNotReplaced() {
    WatchedLink link = attach(path);
    link.fail("cut");
    closeLostCarrier();
    assertThat(link.script.closed).isTrue();
    assertThat(events).isEmpty();
  }

  @Test
  void probedLinkIsLeftAloneUntilItIsTakenBack() {
    WatchedLink link = attach(path);
    path.probe();
    sim.settle();
    assertThat(events).containsExactly(new PathEvent.Probed(path, link));
    add();
    assertThat(link.script.posted).isEmpty();
    path.takeBack();
    sim.settle();
    assertThat(link.script.posted).hasSize(1);
  }

  @Test
  void crashFailsOnlyItsOwnPath() {
    TransferPath other = newPath();
    WatchedLink healthy = attach(other);
    Write spared = add(other, SECOND);
    attach(path).crash = new IllegalStateException("a crash that the test asks for");
    Write hit = add();
    closeLostCarrier();
    healthy.end(ChunkStatus.DONE);
    attach(path).finishesChunks = true;
    assertThat(hit.results).containsExactly("TRANSPORT_ERROR touched");
    assertThat(spared.results).containsExactly("completed");
    assertThat(add().results).containsExactly("completed");
  }

  @Test
  void closeEndsEveryTransferOnceAndIsReportedAfterTheLinkHasClosed() {
    attach(path);
    Write posted = add();
    paths.close(path.peer(), why);
    sim.settle();
    Write during = add();
    assertThat(events).doesNotContain(new PathEvent.Closed(path));
    assertThat(path.peer().isSettled()).isFalse();
    assertThat(path.attach(new WatchedLink())).isFalse();

    closeLostCarrier();
    Write after = add();
    sim.advance(Duration.ofMinutes(1));
    assertThat(posted.results).containsExactly("UNREACHABLE touched");
    assertThat(during.results).containsExactly("UNREACHABLE");
    assertThat(after.results).containsExactly("UNREACHABLE");
    assertThat(events).containsOnlyOnce(new PathEvent.Closed(path));
    assertThat(path.peer().isSettled()).isTrue();
    assertThat(paths.to(path.peer().node())).isNotSameAs(path.peer());
  }

  @Test
  void closeAfterStopEndsEveryTransferOnceAndClosesAttachedLentAndUnseenLinks() {
    TransferPath lending = newPath();
    TransferPath connecting = newPath();
    List<WatchedLink> links = List.of(attach(path), attach(lending), new WatchedLink());
    List<Write> posted = List.of(add(lending, SECOND), add());
    links.get(1).fail("cut");
    stopActors();
    connecting.attach(links.get(2));
    Write queued = add(connecting, SECOND);

    paths.closeAfterStop();
    Write late = add();
    assertThat(links).allMatch(it -> it.script.closed);
    assertThat(posted).allMatch(it -> it.results.equals(List.of("SHUT_DOWN touched")));
    assertThat(queued.results).containsExactly("SHUT_DOWN");
    assertThat(late.results).containsExactly("SHUT_DOWN");
    assertThatThrownBy(this::newPath).hasMessageContaining("shutting down");
  }

  @Test
  void receivePathClosesWithItsChannelAndLeavesThePeerOpen() {
    LocalChannel.Ends ends = LocalChannel.open();
    ReceivePath receiving = path.peer().receive(ends.receiver(), _ -> null);
    sim.settle();
    ends.sender().close();
    closeLostCarrier();
    assertThat(events).containsExactly(new PathEvent.Closed(receiving));
    assertThat(path.peer().isClosed()).isFalse();
  }

  /** Each producer has one transfer out, so no later one makes up for a lost wake-up. */
  @Test
  void noWakeUpIsLostWithSeveralProducers() throws Exception {
    TransferPath other = newPath();
    attach(path).finishesChunks = true;
    attach(other).finishesChunks = true;
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    try (var threads = Executors.newFixedThreadPool(3)) {
      var done =
          CompletableFuture.allOf(
              Stream.of(path, path, other)
                  .map(to -> CompletableFuture.runAsync(() -> produce(to, deadline), threads))
                  .toArray(CompletableFuture<?>[]::new));
      while (!done.isDone()) {
        if (!sim.run(100)) {
          letOthersRun();
        }
      }
      done.get();
    }
  }

  private void produce(TransferPath to, long deadlineNanos) {
    for (int i = 0; i < 300; i++) {
      Write write = add(to, SECOND);
      while (write.results.isEmpty()) {
        assertThat(System.nanoTime() - deadlineNanos)
            .as("transfer %d was never polled", i)
            .isNegative();
        letOthersRun();
      }
      assertThat(write.results).containsExactly("completed");
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // There may be fewer cores than threads.
  private static void letOthersRun() {
    Thread.yield();
  }
}
