package dev.remora.it;

import static dev.remora.Results.failure;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.cluster.typed.Join;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Broadcasts and publications across transports, and while nodes come and go. */
class BroadcastTest {
  private static final int SIZE = 8 << 20;

  private final Nodes nodes = new Nodes("auto");

  @AfterEach
  void stop() {
    nodes.close();
  }

  private static double sum(SimpleMeterRegistry meters, String name, String... tags) {
    return meters.find(name).tags(tags).meters().stream()
        .mapToDouble(it -> it.measure().iterator().next().getValue())
        .sum();
  }

  @Test
  void nodesThatShareMemoryTakeTheBytesOverTheNetworkOnceAndKeepNoGrant() {
    var meters = new SimpleMeterRegistry();
    Member origin = nodes.start("", Faults.without("shm"), RdmaMetricsSetup.create(meters));
    List<RdmaRegion> targets =
        Stream.generate(
                () ->
                    get(
                        nodes
                            .start("", new Faults(), RdmaMetricsSetup.create(meters))
                            .rdma()
                            .allocate(SIZE)))
            .limit(3)
            .toList();
    RdmaRegion source = filled(origin.rdma(), SIZE, 1);

    var done =
        get(
            origin
                .rdma()
                .run(
                    RdmaOp.broadcast(
                        source.buffer(), targets.stream().map(RdmaRegion::buffer).toList())));

    targets.forEach(it -> Bytes.assertSame(it.segment(), source.segment()));
    assertThat(done.parts())
        .map(it -> ((RdmaResult.Completed) it).transport())
        .containsExactlyInAnyOrder("tcp", "shm", "shm");
    assertThat(sum(meters, "remora.broadcast.received", "transport", "tcp"))
        .isBetween(1.0 * SIZE, 1.2 * SIZE);
    assertThat(sum(meters, "remora.operations", "operation", "broadcast")).isOne();
    CabledPair.await().until(() -> sum(meters, "remora.broadcast.copies") == 0);
  }

  @Test
  void nodeThatJoinsAfterThePublishersEndFetchesFromACopy() {
    Member keeper = nodes.start();
    Member publisher = nodes.start();
    Nodes.join(keeper, publisher);
    RdmaRegion source = filled(publisher.rdma(), SIZE, 2);
    RdmaPublication publication = get(publisher.rdma().publish(source.buffer()));
    RdmaRegion first = get(keeper.rdma().fetch(publication));
    Bytes.assertSame(first.segment(), source.segment());
    Nodes.stop(publisher);

    Member late = nodes.start();
    late.cluster().manager().tell(Join.create(keeper.address()));
    late.awaitMembersUp(2);

    Bytes.assertSame(get(late.rdma().fetch(publication)).segment(), first.segment());
  }

  @Test
  void stalledTargetTimesOutAloneAndAStoppingNodeAnswersWhatIsOpen() {
    Member origin = nodes.start("remora.transport = tcp");
    Member stalled = nodes.start("remora.transport = tcp, remora.drain-timeout = 0s");
    Member healthy = nodes.start("remora.transport = tcp");
    RdmaRegion source = filled(origin.rdma(), SIZE, 3);
    RdmaRegion target = get(healthy.rdma().allocate(SIZE));
    RdmaOp op =
        RdmaOp.broadcast(
            source.buffer(), List.of(get(stalled.rdma().allocate(SIZE)).buffer(), target.buffer()));
    get(origin.rdma().run(op));
    Bytes.fill(source.segment(), 4);
    stalled.faults().stalled = true;

    var failed = failure(origin.rdma().run(op.withTimeout(Duration.ofSeconds(3))), Reason.TIMEOUT);

    assertThat(failed.parts().getLast()).isInstanceOf(RdmaResult.Completed.class);
    Bytes.assertSame(target.segment(), source.segment());
    var fetch = stalled.rdma().fetch(get(origin.rdma().publish(source.buffer())));
    Nodes.stop(stalled);
    failure(fetch, Reason.SHUT_DOWN);
  }

  @Test
  @Tag("long")
  void sourceBeyondFourGibibytes() {
    long size = (4L << 30) + 12_345;
    Member origin = nodes.start("remora.limits.pinned-bytes = 5GiB");
    Member other = nodes.start("remora.limits.pinned-bytes = 5GiB");
    RdmaRegion source = filled(origin.rdma(), size, 5);

    RdmaRegion copy = get(other.rdma().fetch(get(origin.rdma().publish(source.buffer()))));

    Bytes.assertSame(copy.segment(), source.segment());
  }
}
