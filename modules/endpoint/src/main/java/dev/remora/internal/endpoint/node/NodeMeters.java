package dev.remora.internal.endpoint.node;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.apache.pekko.actor.Address;

/** What a node serves at {@code /metrics}, beside Remora's own meters. */
final class NodeMeters {
  private static final int BUCKETS = 13;

  private NodeMeters() {}

  static PrometheusMeterRegistry newRegistry() {
    var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    // From 1 microsecond to 17 seconds.
    double[] nanos = DoubleStream.iterate(1000, it -> 4 * it).limit(BUCKETS).toArray();
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public DistributionStatisticConfig configure(
                  Meter.Id id, DistributionStatisticConfig usual) {
                return id.getName().equals("remora.latency")
                    ? DistributionStatisticConfig.builder()
                        .serviceLevelObjectives(nanos)
                        .build()
                        .merge(usual)
                    : usual;
              }
            });
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
    return registry;
  }

  static void add(MeterRegistry registry, Parts parts, Address node) {
    Consumer<Gauge.Builder<?>> add =
        gauge -> gauge.tag("address", node.hostPort()).register(registry);
    add.accept(
        Gauge.builder("remora.node.buffers", parts.registry()::buffers)
            .description("Named buffers"));
    add.accept(
        Gauge.builder("remora.node.used", parts.capacity()::used)
            .baseUnit("bytes")
            .description("Bytes of buffers and of transfers under way"));
    add.accept(
        Gauge.builder("remora.node.capacity", parts.capacity()::limit)
            .baseUnit("bytes")
            .description("The most bytes that the node holds"));
    add.accept(
        Gauge.builder("remora.node.members", () -> parts.roster().peers().size())
            .description("Nodes in the cluster"));
    add.accept(
        Gauge.builder(
                "remora.node.unreachable",
                () -> parts.roster().peers().stream().filter(it -> !it.reachable()).count())
            .description("Nodes that are unreachable"));
  }
}
