package dev.remora.internal.node;

import com.typesafe.config.Config;
import dev.remora.RdmaManager;
import dev.remora.RdmaMetricsSetup;
import dev.remora.internal.device.Found;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.Budget;
import dev.remora.internal.memory.HeapTransfers;
import dev.remora.internal.memory.Holdings;
import dev.remora.internal.memory.Loans;
import dev.remora.internal.memory.Pool;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.metrics.Meters;
import dev.remora.internal.metrics.Metric;
import dev.remora.internal.metrics.OperationMeters;
import dev.remora.internal.op.Router;
import dev.remora.internal.op.Runner;
import dev.remora.internal.peer.Routes;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Settings;
import dev.remora.internal.runtime.Spelling;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.PacedCourier;
import dev.remora.internal.wire.RemotingCourier;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;

/** Makes a node's parts, and starts its manager. */
record Assembly(
    ActorRef<RdmaManager.Command> manager,
    Manager.Shared shared,
    HeapTransfers heap,
    List<String> nicNames) {
  static Assembly start(ActorSystem<?> system) {
    Config config = system.settings().config();
    Spelling.warn(config, system.dynamicAccess().classLoader());
    Settings settings = Settings.from(config);
    Seams seams = Seams.of(system);
    var cluster = new ClusterView(system);
    NodeId id = cluster.self();
    var remoting = new RemotingCourier(system, id, cluster.isUntrustedMode());
    var pacing = new PacedCourier(seams.courier(remoting), system, settings.handshakeRetry());
    var meters = new Meters(settings.metrics() ? registryOf(system) : null, id.address());
    system.classicSystem().registerOnTermination((Runnable) meters::close);
    var node =
        new Node(
            id,
            settings,
            new GrantTable(),
            pacing,
            system.classicSystem().eventStream()::publish,
            new ConnectionMeters(meters, settings.transports()));
    Found devices = new DeviceFinder(system, node).open(seams);

    // The manager needs the router, and the router the manager's address.
    var ready = new CompletableFuture<Manager.Shared>();
    ActorRef<RdmaManager.Command> manager =
        system.systemActorOf(
            Manager.create(ready, devices), RemotingCourier.MANAGER_NAME, Dispatchers.POLLING);
    var routes = new Routes(node, manager.narrow());
    var forwarded = new Gate(settings.limits().forwarded());
    var inboxes = new OpenInboxes(node);
    var budget = new Budget(settings.limits().pinnedBytes());
    var pool = new Pool(settings.poolIdleBytes());
    var regions = new CompletableFuture<ActorRef<RegionCommand>>();
    // Past the manager, whose thread would have to be woken.
    var loans =
        new Loans(
            node,
            pool,
            command -> regions.getNow(manager.narrow()).tell(command),
            system.executionContext());
    var router =
        new Router(
            node,
            routes,
            inboxes,
            loans,
            forwarded,
            (errand, deadline, onResult) ->
                manager.tell(new Forwards.Forward(errand, deadline, onResult)));
    Runner submissions =
        settings.metrics() ? metered(seams.submissions(router), meters) : seams.submissions(router);

    var shared =
        new Manager.Shared(
            node,
            remoting,
            pacing,
            routes,
            router,
            submissions,
            inboxes,
            forwarded,
            new Promises(system.executionContext()),
            new Holdings(budget, pool),
            loans,
            regions);
    ready.complete(shared);
    seams.inspection(
        () -> shared.promises().ask(reply -> manager.tell(new RegionCommand.ListUnowned(reply))));

    meters.gauge(Metric.BACKLOG, routes::backlog);
    meters.gauge(Metric.REGIONS, budget::regions);
    meters.gauge(Metric.PINNED, budget::used);
    meters.gauge(Metric.PINNED_LIMIT, settings.limits()::pinnedBytes);
    meters.gauge(Metric.POOL_IDLE, pool::idleBytes);
    return new Assembly(manager, shared, new HeapTransfers(loans, submissions), devices.nicNames());
  }

  private static MeterRegistry registryOf(ActorSystem<?> system) {
    return system
        .settings()
        .setup()
        .get(RdmaMetricsSetup.class)
        .map(RdmaMetricsSetup::registry)
        .orElse(Metrics.globalRegistry);
  }

  private static Runner metered(Runner runner, Meters meters) {
    var operations = new OperationMeters(meters);
    return (op, nowNanos, onResult) ->
        runner.run(op, nowNanos, operations.begin(op, nowNanos, onResult));
  }
}
