package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaEvent;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.Results;
import dev.remora.internal.config.Settings;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Wire;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How connections begin, break and end, the same on every transport. */
abstract class PeerContract {
  private final String transport;
  private Nodes nodes;
  private Member a;
  private Member b;
  private RdmaRegion source;
  private RdmaRegion target;

  PeerContract(String transport) {
    this.transport = transport;
  }

  @BeforeEach
  void startNodes() {
    nodes = new Nodes(transport);
    a = nodes.start();
    b = nodes.start();
    source = filled(a.rdma(), 64, 1);
    target = get(b.rdma().allocate(64));
  }

  @AfterEach
  void stop() {
    if (nodes != null) {
      nodes.close();
    }
  }

  private CompletionStage<RdmaResult.Completed> put() {
    return a.rdma().run(RdmaOp.put(source.buffer(), target.buffer()).withTimeout(PATIENCE));
  }

  private static TestProbe<RdmaEvent> eventsOf(Member member) {
    TestProbe<RdmaEvent> probe = member.kit().createTestProbe();
    member
        .kit()
        .system()
        .classicSystem()
        .eventStream()
        .subscribe(Adapter.toClassic(probe.ref()), RdmaEvent.class);
    return probe;
  }

  private static RdmaConnection connected(TestProbe<RdmaEvent> events) {
    return events.expectMessageClass(RdmaEvent.Connected.class, PATIENCE).connection();
  }

  @Test
  void connectBringsUserDataAndDisconnectLeavesHandlesValid() {
    TestProbe<RdmaEvent> onA = eventsOf(a);
    TestProbe<RdmaEvent> onB = eventsOf(b);
    ByteString data =
        ByteString.fromArray(
            Bytes.fill(Arena.ofAuto().allocate(1024), 1).toArray(ValueLayout.JAVA_BYTE));
    assertThat(refusal(a.rdma().connect(b.address(), data.concat(data)), Reason.INVALID))
        .contains("1024", "2048");
    refusal(a.rdma().connect(a.address()), Reason.INVALID);
    assertThat(get(a.rdma().connections())).isEmpty();

    RdmaConnection out = get(a.rdma().connect(b.address(), data));

    assertThat(out)
        .extracting(
            RdmaConnection::peer,
            RdmaConnection::isOutbound,
            RdmaConnection::transport,
            RdmaConnection::state)
        .containsExactly(b.address(), true, transport, "RTS");
    assertThat(connected(onA)).isEqualTo(out);
    RdmaConnection in = connected(onB);
    assertThat(in)
        .extracting(RdmaConnection::peer, RdmaConnection::isOutbound, RdmaConnection::userData)
        .containsExactly(a.address(), false, data);
    get(put());
    assertThat(get(a.rdma().connections())).containsExactly(out);
    assertThat(get(b.rdma().connections())).containsExactly(in);

    get(a.rdma().connect(b.address(), ByteString.fromString("new")));
    assertThat(connected(onB).userData().utf8String()).isEqualTo("new");
    assertThat(a.faults().links).hasValue(1);

    // The passive side hangs up, which an idle queue pair would never notice by itself.
    get(b.rdma().disconnect(a.address()));
    assertThat(onB.expectMessageClass(RdmaEvent.Disconnected.class, PATIENCE).message())
        .contains("disconnected");
    onA.expectMessageClass(RdmaEvent.Disconnected.class, PATIENCE);
    assertThat(get(a.rdma().connections())).isEmpty();
    assertThat(get(b.rdma().connections())).isEmpty();
    get(put());
    assertThat(connected(onA)).isEqualTo(out);
  }

  @Test
  void handleOfRestartedOwnerIsStaleAndTheNewMemoryUntouched() {
    get(put());
    Nodes.stop(b);
    Member reborn =
        nodes.start("pekko.remote.artery.canonical.port = " + b.address().getPort().orElseThrow());
    RdmaRegion again = get(reborn.rdma().allocate(64));
    // On verbs, only word from the peer ends an idle queue pair before work is lost on it.
    if (transport.equals("verbs")) {
      await().atMost(PATIENCE).until(() -> get(a.rdma().connections()).isEmpty());
    }

    refusal(put(), Reason.STALE_HANDLE);

    Bytes.assertZero(again.segment());
    get(a.rdma().put(source.buffer(), again.buffer()));
  }

  @Test
  void crashOfAnyActorLeavesRegionsValidAndTheNodeServing() {
    get(put());
    for (Member member : List.of(a, b)) {
      List<org.apache.pekko.actor.ActorRef> actors = actorsOf(member);
      assertThat(actors)
          .extracting(it -> it.path().name())
          .contains(
              "remora",
              "regions",
              "tickets",
              "remote-calls",
              "inboxes",
              "broadcasts",
              "poller-0",
              "gpu-poller",
              "device-" + transport,
              "peer-0");
      for (var actor : actors) {
        crash(member, actor);
      }
    }
    await()
        .atMost(PATIENCE)
        .until(
            () -> get(a.rdma().connections()).isEmpty() && get(b.rdma().connections()).isEmpty());

    target.segment().fill((byte) 0);
    get(put());
    Bytes.assertSame(target.segment(), source.segment());
    get(a.rdma().get(source.buffer(), target.buffer()));
    get(target.release());
  }

  private static void crash(Member member, org.apache.pekko.actor.ActorRef actor) {
    new Mailbox(Adapter.toTyped(actor), Clock.of(member.kit().system()))
        .execute(
            () -> {
              throw new IllegalStateException("planted");
            });
  }

  @Test
  void crashesFailAForwardedOperationAndAHandshakeUnderWay() throws InterruptedException {
    a.faults().holds = _ -> true;
    var forwarded = a.rdma().put(target.buffer(), source.buffer());
    var connecting = put();
    await().atMost(PATIENCE).until(() -> a.faults().sentCount(Wire.Connect.class) > 0);
    while (!(a.faults().nextHeld().message() instanceof Wire.Run)) {}

    actorsOf(a).stream()
        .filter(actor -> List.of("remote-calls", "peer-0").contains(actor.path().name()))
        .forEach(actor -> crash(a, actor));

    Results.failure(forwarded, Reason.TRANSPORT_ERROR);
    refusal(connecting, Reason.TRANSPORT_ERROR);
    a.faults().heal();
    get(put());
    get(source.release());
    Nodes.stop(a);
    assertThat(a.faults().unclosed).hasValue(0);
  }

  @Test
  void idleLinkThatFailsIsAnnouncedAndConnectMakesANewOne() {
    TestProbe<RdmaEvent> events = eventsOf(a);
    get(a.rdma().connect(b.address()));
    connected(events);
    assertThat(get(a.rdma().connections())).hasSize(1);

    a.faults().linkFailure = "the port went down";
    a.faults().wake.run();

    assertThat(events.expectMessageClass(RdmaEvent.Disconnected.class, PATIENCE).message())
        .contains("port went down");
    a.faults().linkFailure = null;
    get(a.rdma().connect(b.address()));
    assertThat(a.faults().links).hasValue(2);
  }

  @Test
  void successorOfANodeThatVanishedFreesItsConnections() {
    get(put());
    a.faults().holds = _ -> true;
    Nodes.stop(a);
    Member reborn =
        nodes.start("pekko.remote.artery.canonical.port = " + a.address().getPort().orElseThrow());

    get(reborn.rdma().connect(b.address()));

    await().atMost(PATIENCE).until(() -> get(b.rdma().connections()).size() == 1);
  }

  @Test
  void failedHandOverLeavesTheRegionWithItsOwner() {
    var owner = a.kit().spawn(Behaviors.empty());
    RdmaRegion region = get(a.rdma().allocate(64, RegionOptions.defaults().withOwner(owner)));
    a.faults().beforeRegister =
        () -> {
          throw new TransportException(Fault.OUT_OF_MEMORY, "memlock");
        };

    refusal(region.handOver(Duration.ofHours(1)), Reason.OUT_OF_MEMORY);
    get(a.rdma().put(region.buffer(), target.buffer()));
    a.kit().stop(owner, PATIENCE);

    get(region.whenReleased());
  }

  @Test
  void releaseTurnsPeersAwayWhileItWaitsForALocalOperation() {
    get(put());
    a.faults().stalled = true;
    var waiting = put();
    var released = source.release().toCompletableFuture();

    // A NIC has one registration for local and remote use.
    if (!transport.equals("verbs")) {
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  Results.resultOf(b.rdma().get(source.buffer(), target.buffer()))
                          instanceof RdmaResult.Failed failed
                      && failed.reason() == Reason.STALE_HANDLE);
    }
    assertThat(released).isNotDone();
    a.faults().resume();
    get(waiting);
    get(released);
  }

  private static List<org.apache.pekko.actor.ActorRef> actorsOf(Member member) {
    TestProbe<ActorIdentity> found = member.kit().createTestProbe();
    for (String path : List.of("", "/*", "/*/*")) {
      member
          .kit()
          .system()
          .classicSystem()
          .actorSelection("/system/remora" + path)
          .tell(new Identify(1), Adapter.toClassic(found.ref()));
    }
    List<org.apache.pekko.actor.ActorRef> actors = new ArrayList<>();
    while (actors.size() < 9 + Settings.from(member.kit().system().settings().config()).threads()) {
      found.receiveMessage(PATIENCE).getActorRef().ifPresent(actors::add);
    }
    return actors;
  }

  @Test
  void crashInMidTransferFailsItsOperationsAndFreesTheirMemory() {
    a.faults().reports =
        (_, _) -> {
          throw new IllegalStateException("planted");
        };
    assertThat(Results.failure(put(), Reason.TRANSPORT_ERROR).outcome())
        .isEqualTo(RdmaResult.Outcome.UNKNOWN);

    a.faults().reports = (_, status) -> status;
    get(put());
    assertThat(a.faults().links).hasValue(2);
    get(source.release());
  }

  @Test
  void shutdownDrainsWhatItCanAndFailsTheRestInBoundedTime() {
    Member silent = nodes.start();
    RdmaBuffer unanswered = get(silent.rdma().allocate(64)).buffer();
    silent.faults().holds = _ -> true;
    Member leaving = nodes.start("remora.connect-timeout = 1h");
    RdmaRegion own = filled(leaving.rdma(), 64, 2);
    get(b.rdma().put(target.buffer(), own.buffer()));
    get(leaving.rdma().put(own.buffer(), target.buffer()));
    var stuck =
        leaving.rdma().run(RdmaOp.put(own.buffer(), unanswered).withTimeout(Duration.ofHours(1)));
    leaving.faults().stalled = true;
    var draining =
        Stream.generate(() -> leaving.rdma().put(own.buffer(), target.buffer()))
            .limit(500)
            .toList();

    CoordinatedShutdown.get(leaving.kit().system())
        .addTask(
            CoordinatedShutdown.PhaseBeforeClusterShutdown(),
            "resume",
            () -> {
              // Long after a shutdown that did not wait would have failed them.
              var _ =
                  CompletableFuture.runAsync(
                      leaving.faults()::resume,
                      CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));
              return CompletableFuture.completedFuture(Done.done());
            });
    Nodes.stop(leaving);

    draining.forEach(Results::get);
    refusal(stuck, Reason.SHUT_DOWN);
    assertThat(own.whenReleased().toCompletableFuture()).isDone();
    assertThat(leaving.faults().unclosed).hasValue(0);
  }
}
