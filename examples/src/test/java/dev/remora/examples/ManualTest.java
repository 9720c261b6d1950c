package dev.remora.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RegionOptions;
import dev.remora.streams.RdmaSourceRef;
import dev.remora.streams.RdmaStreamRefs;
import dev.remora.testkit.RdmaCluster;
import dev.remora.testkit.RdmaTestNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.japi.function.Function;
import org.apache.pekko.stream.IOResult;
import org.apache.pekko.stream.javadsl.FileIO;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the shorter snippets of the docs. */
class ManualTest {
  @RegisterExtension static final RdmaCluster CLUSTER = RdmaCluster.ofNodes(2);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final RdmaTestNode here = CLUSTER.node(0);
  private final RdmaTestNode there = CLUSTER.node(1);
  private final Rdma rdma = here.rdma();
  private final TestProbe<String> handled = here.testKit().createTestProbe();

  private static <T> T join(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }

  @Test
  void aGrantReachesItsRangeUntilItIsRevoked() {
    RdmaRegion region = join(rdma.allocate(8192));
    region.segment().setString(4096, "granted");

    // @start region=share
    CompletionStage<RdmaBuffer> shared =
        region.share(Grant.readOnly().withRange(4096, 1024).withLease(Duration.ofMinutes(1)));
    // @end
    RdmaBuffer handle = join(shared);
    assertThat(join(there.rdma().read(handle)).utf8String()).hasSize(1024).startsWith("granted");

    // @start region=revoke
    CompletionStage<Done> revoked = region.revoke(handle); // its copies and slices die with it
    // @end
    join(revoked);
    assertThatThrownBy(() -> join(there.rdma().read(handle.slice(0, 8))))
        .hasMessageContaining("STALE_HANDLE");
    join(region.release());
  }

  @Test
  void aRestartReleasesTheRegionsOfAChild() {
    TestProbe<RdmaRegion> regions = here.testKit().createTestProbe();
    var actor = here.testKit().spawn(anchored(64, regions.ref()));
    actor.tell("tell");
    RdmaRegion first = regions.receiveMessage(PATIENCE);

    actor.tell("crash");

    assertThat(first.whenReleased()).succeedsWithin(PATIENCE);
    here.testKit().stop(actor);
  }

  private Behavior<String> anchored(long size, ActorRef<RdmaRegion> observer) {
    Function<CompletionStage<RdmaRegion>, Behavior<String>> running =
        region ->
            Behaviors.receiveMessage(
                command -> {
                  Nodes.check(!command.equals("crash"), "the crash that the test asked for");
                  region.thenAccept(observer::tell);
                  return Behaviors.same();
                });
    // @start region=anchor
    Behavior<String> worker =
        Behaviors.setup(
            context -> {
              ActorRef<Void> anchor = context.spawnAnonymous(Behaviors.empty());
              return running.apply(rdma.allocate(size, RegionOptions.defaults().withOwner(anchor)));
            });
    return Behaviors.supervise(worker).onFailure(SupervisorStrategy.restart());
    // @end
  }

  @Test
  void aSequenceSendsAfterThreeArrivals() {
    RdmaInbox nextInbox = join(openInbox(here.testKit().spawn(receiver())));
    TestProbe<RdmaArrival> arrivals = there.testKit().createTestProbe();
    RdmaInbox inbox = join(there.rdma().openInbox(InboxOptions.defaults(), arrivals.ref()));
    RdmaRegion region = join(there.rdma().allocate(3));
    RdmaBuffer gathered = region.buffer();

    // @start region=relay
    var relay =
        RdmaOp.sequence(List.of(RdmaOp.awaitArrivals(inbox, 3), RdmaOp.send(gathered, nextInbox)));
    // @end
    var relayed = rdma.run(relay);
    for (int i = 0; i < 3; i++) {
      join(rdma.write(ByteString.fromString("abc".substring(i, i + 1)), gathered.slice(i, 1)));
      join(rdma.run(RdmaOp.signal(inbox, i)));
    }

    handled.expectMessage(PATIENCE, there.address() + " OptionalInt.empty abc");
    join(relayed);
    join(region.release());
  }

  private CompletionStage<RdmaInbox> openInbox(ActorRef<RdmaArrival> receiver) {
    // @start region=open-inbox
    var options = InboxOptions.defaults().withSlots(64).withMaxMessageSize(65_536);
    CompletionStage<RdmaInbox> inbox = rdma.openInbox(options, receiver); // mail the handle
    // @end
    return inbox;
  }

  private Behavior<RdmaArrival> receiver() {
    // @start region=receiver
    return Behaviors.receiveMessage(
        arrival -> {
          try {
            handle(arrival.from(), arrival.immediate(), arrival.bytes());
          } finally {
            arrival.release(); // or a crash would cost the inbox this slot
          }
          return Behaviors.same();
        });
    // @end
  }

  private void handle(Address from, OptionalInt immediate, ByteString bytes) {
    handled.ref().tell(from + " " + immediate + " " + bytes.utf8String());
  }

  @Test
  void aCopyOutlivesItsPublication() {
    RdmaRegion weights = join(rdma.allocate(8192));
    weights.segment().setString(0, "version 1");

    // @start region=publish
    CompletionStage<RdmaPublication> published = rdma.publish(weights.buffer()); // mail the handle
    // @end
    RdmaPublication publication = join(published);
    RdmaRegion copy = join(fetch(there.rdma(), publication));

    // @start region=withdraw
    rdma.withdraw(publication).thenRun(weights::release);
    // @end

    assertThat(weights.whenReleased()).succeedsWithin(PATIENCE);
    assertThat(copy.segment().getString(0)).isEqualTo("version 1");
    assertThatThrownBy(() -> join(fetch(there.rdma(), publication)))
        .hasMessageContaining("STALE_HANDLE");
    join(copy.release());
  }

  private static CompletionStage<RdmaRegion> fetch(Rdma rdma, RdmaPublication publication) {
    // @start region=fetch
    CompletionStage<RdmaRegion> copy = rdma.fetch(publication); // release it when you are done
    // @end
    return copy;
  }

  @Test
  void aFileIsStreamedToAnotherNode(@TempDir Path folder) throws IOException {
    Path original = Files.writeString(folder.resolve("original"), "sales".repeat(1_000_000));
    Path copy = folder.resolve("copy");
    ActorSystem<?> sender = here.system();
    ActorSystem<?> receiver = there.system();

    // @start region=stream
    // On one node. Mail the ref.
    RdmaSourceRef ref =
        FileIO.fromPath(original, 65_536).runWith(RdmaStreamRefs.sourceRef(), sender);

    // On another.
    CompletionStage<IOResult> saved = ref.getSource().runWith(FileIO.toPath(copy), receiver);
    // @end

    join(saved);
    assertThat(copy).hasSameBinaryContentAs(original);
  }

  @Test
  void metricsGoToTheGivenRegistry() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Behavior<Void> guardian = Behaviors.empty();

    // @start region=metrics
    var setup = ActorSystemSetup.create(RdmaMetricsSetup.create(registry));
    ActorSystem<Void> system = ActorSystem.create(guardian, "app", setup);
    // @end

    try {
      join(Rdma.get(system).allocate(4096));
      assertThat(registry.get("remora.regions").gauge().value()).isEqualTo(1);
    } finally {
      ActorTestKit.shutdown(system);
    }
  }
}
