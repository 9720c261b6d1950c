package dev.remora.it;

import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaManager;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.metrics.Metric;
import dev.remora.testkit.RdmaCluster;
import dev.remora.testkit.RdmaTestNode;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
  private static final SimpleMeterRegistry REGISTRY = new SimpleMeterRegistry();

  @RegisterExtension
  static final RdmaCluster CLUSTER =
      RdmaCluster.ofNodes(2).withSetup(RdmaMetricsSetup.create(REGISTRY)).withoutLeakCheck();

  private final RdmaTestNode a = CLUSTER.node(0);
  private final RdmaTestNode b = CLUSTER.node(1);
  private final RdmaBuffer here = get(a.rdma().allocate(100)).buffer();
  private final RdmaBuffer there = get(b.rdma().allocate(100)).buffer();

  /** The sum of a node's meters with these tags; for a timer, its count. */
  private static double value(RdmaTestNode node, String name, String... tags) {
    return REGISTRY
        .find(name)
        .tag("address", node.address().hostPort())
        .tags(tags)
        .meters()
        .stream()
        .mapToDouble(it -> it.measure().iterator().next().getValue())
        .sum();
  }

  private static DoubleSupplier rise(RdmaTestNode node, String name, String... tags) {
    double before = value(node, name, tags);
    return () -> value(node, name, tags) - before;
  }

  @Test
  void operationCountsOnceOnItsSubmitterByWhicheverWayItCame() {
    String[] puts = {"operation", "put", "transport", "shm"};
    var operations = rise(a, "remora.operations", puts);
    var bytes = rise(a, "remora.transferred", puts);
    var timed = rise(a, "remora.latency", puts);
    var onRunner = rise(b, "remora.operations");
    TestProbe<RdmaResult> probe = a.testKit().createTestProbe();

    get(a.rdma().put(here, there));
    get(a.rdma().put(there.slice(0, 10), here));
    a.rdma().manager().tell(RdmaManager.put(here.slice(0, 1), there, probe.ref()));
    probe.receiveMessage();
    a.rdma().manager().tell(RdmaManager.submit(RdmaOp.put(here, there), a.system().ignoreRef()));

    await().until(() -> timed.getAsDouble() == 4);
    assertThat(operations.getAsDouble()).isEqualTo(4);
    assertThat(bytes.getAsDouble()).isEqualTo(211);
    assertThat(onRunner.getAsDouble()).isZero();
    assertThat(REGISTRY.get("remora.latency").tags(puts).timer().totalTime(TimeUnit.NANOSECONDS))
        .isPositive();
  }

  @Test
  void eachKindHasItsTag() {
    RdmaInbox inbox =
        get(
            b.rdma()
                .openInbox(
                    InboxOptions.defaults(), b.testKit().<RdmaArrival>createTestProbe().ref()));
    RdmaOp get = RdmaOp.get(there, here);
    Map<String, RdmaOp> kinds =
        Map.of(
            "get",
            get,
            "copy",
            RdmaOp.copy(here, there),
            "get_rows",
            RdmaOp.getRows(there, new long[] {0}, 8, here),
            "fetch_add",
            RdmaOp.fetchAdd(there.slice(0, 8), 1),
            "compare_swap",
            RdmaOp.compareSwap(there.slice(0, 8), 0, 1),
            "send",
            RdmaOp.send(here, inbox),
            "signal",
            RdmaOp.signal(inbox, 1),
            "await_arrivals",
            RdmaOp.awaitArrivals(inbox, 0),
            "batch",
            RdmaOp.batch(List.of(get, get)),
            "sequence",
            RdmaOp.sequence(List.of(get, get)));

    kinds.forEach(
        (tag, op) -> {
          var own = rise(a, "remora.operations", "operation", tag);
          var all = rise(a, "remora.operations");
          get(a.rdma().run(op));
          assertThat(List.of(own.getAsDouble(), all.getAsDouble())).as(tag).containsOnly(1.0);
        });
    get(b.rdma().closeInbox(inbox));
  }

  @Test
  void waitingSendIsInFlightAndInTheBacklogUntilItFails() {
    RdmaInbox full =
        get(
            b.rdma()
                .openInbox(
                    InboxOptions.defaults().withSlots(0),
                    b.testKit().<RdmaArrival>createTestProbe().ref()));
    var failures = rise(a, "remora.failures");
    var invalid = rise(a, "remora.failures", "reason", "invalid");

    var send = a.rdma().run(RdmaOp.signal(full, 1));
    refusal(a.rdma().put(here, there.slice(0, 1)), Reason.INVALID);

    assertThat(invalid.getAsDouble()).isEqualTo(1);
    assertThat(List.of(value(a, "remora.in.flight"), value(a, "remora.backlog"))).containsOnly(1.0);
    get(b.rdma().closeInbox(full));
    assertThat(Results.resultOf(send)).isInstanceOf(RdmaResult.Failed.class);
    assertThat(failures.getAsDouble()).isEqualTo(2);
    assertThat(List.of(value(a, "remora.in.flight"), value(a, "remora.backlog"))).containsOnly(0.0);
  }

  @Test
  void regionsAndTheirBytesComeAndGo() {
    var regions = rise(a, "remora.regions");
    var pinned = rise(a, "remora.pinned");

    RdmaRegion region = get(a.rdma().allocate(1234));
    assertThat(List.of(regions.getAsDouble(), pinned.getAsDouble())).containsExactly(1.0, 1234.0);
    get(region.release());
    assertThat(List.of(regions.getAsDouble(), pinned.getAsDouble())).containsOnly(0.0);
  }

  @Test
  void connectionThatThePeerClosesIsCountedOutAndInAgain() {
    get(a.rdma().put(here, there));
    var again = rise(a, "remora.reconnections", "transport", "shm");

    get(b.rdma().disconnect(a.address()));
    await().until(() -> value(a, "remora.connections") + value(b, "remora.connections") == 0);
    get(a.rdma().put(here, there));

    await()
        .until(
            () -> value(a, "remora.connections", "transport", "shm", "direction", "outbound") == 1);
    assertThat(value(b, "remora.connections", "transport", "shm", "direction", "inbound"))
        .isEqualTo(1);
    assertThat(again.getAsDouble()).isEqualTo(1);
    assertThat(value(a, "remora.fallbacks")).isZero();
  }

  @Test
  void fallbackIsCountedInTheGlobalRegistryUntilTheNodeStops() {
    var global = new SimpleMeterRegistry();
    Metrics.addRegistry(global);
    try (Nodes nodes = new Nodes("auto")) {
      var lacking = nodes.start("", Faults.without("shm"));
      var silent = nodes.start("remora.metrics.enabled = off");
      String address = lacking.address().hostPort();

      String transport = get(lacking.rdma().connect(silent.address())).transport();

      assertThat(
              global
                  .get("remora.fallbacks")
                  .tags("address", address, "transport", transport, "skipped", "shm")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
      assertThat(global.find("remora.regions").tag("address", silent.address().hostPort()).meters())
          .isEmpty();
      Nodes.stop(lacking);
      assertThat(global.getMeters()).noneMatch(it -> address.equals(it.getId().getTag("address")));
    } finally {
      Metrics.removeRegistry(global);
    }
  }

  @Test
  void registryThatThrowsLosesNoResult() {
    REGISTRY
        .config()
        .onMeterAdded(
            meter -> {
              if ("local".equals(meter.getId().getTag("transport"))
                  && b.address().hostPort().equals(meter.getId().getTag("address"))) {
                throw new IllegalStateException("planted");
              }
            });

    assertThat(get(b.rdma().put(there, there)).bytes()).isEqualTo(100);
    assertThat(value(b, "remora.in.flight")).isZero();
  }

  @Test
  void manualListsEveryMeterWithItsTags() throws IOException {
    get(a.rdma().put(here, there));
    List<String> rows =
        Files.readAllLines(Path.of("../docs/operate/metrics.md")).stream()
            .filter(line -> line.startsWith("| `remora."))
            .toList();

    assertThat(rows)
        .map(row -> row.split("`", -1)[1])
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Metric.values()).map(it -> it.toString().split(" ", 2)[0]).toList());
    for (Meter meter : REGISTRY.getMeters()) {
      assertThat(rows)
          .filteredOn(row -> row.startsWith("| `" + meter.getId().getName() + "`"))
          .singleElement()
          .satisfies(
              row ->
                  assertThat(meter.getId().getTags())
                      .allMatch(
                          tag ->
                              tag.getKey().equals("address")
                                  || row.contains("`" + tag.getKey() + "`")));
    }
  }
}
