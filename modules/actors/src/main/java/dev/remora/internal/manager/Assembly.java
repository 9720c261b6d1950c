package dev.remora.internal.manager;

import com.typesafe.config.Config;
import dev.remora.RdmaManager;
import dev.remora.RdmaMetricsSetup;
import dev.remora.internal.broadcast.BroadcastServices;
import dev.remora.internal.broadcast.BroadcastsRef;
import dev.remora.internal.config.Settings;
import dev.remora.internal.config.Spelling;
import dev.remora.internal.device.Devices;
import dev.remora.internal.device.OpenedDevices;
import dev.remora.internal.file.FileServer;
import dev.remora.internal.inbox.Inboxes;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.Budget;
import dev.remora.internal.memory.Pool;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.memory.RegionTable;
import dev.remora.internal.memory.Regions;
import dev.remora.internal.metrics.BroadcastMeters;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.metrics.Meters;
import dev.remora.internal.metrics.Metric;
import dev.remora.internal.metrics.OperationMeters;
import dev.remora.internal.peer.CallMessenger;
import dev.remora.internal.peer.ConnectRequests;
import dev.remora.internal.peer.PeerServices;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.submit.RemoteCallsRef;
import dev.remora.internal.submit.Router;
import dev.remora.internal.submit.Submissions;
import dev.remora.internal.submit.Tickets;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.wire.PacedMessenger;
import dev.remora.internal.wire.RemotingMessenger;
import dev.remora.internal.wire.SeenNumbers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** Makes a node's parts, gives each what it needs, and starts the manager with its children. */
final class Assembly {
  private final ActorSystem<?> system;
  private final Interceptors interceptors;
  private final ClusterView cluster;
  private final Node node;
  private final Meters meters;
  private final OpenedDevices opened;
  private final CompletableFuture<RdmaExtension> started = new CompletableFuture<>();

  private Assembly(ActorSystem<?> system) {
    this.system = system;
    Config config = system.settings().config();
    Spelling.warn(config, system.dynamicAccess().classLoader());
    Settings settings = Settings.from(config);
    interceptors = Interceptors.of(system);
    cluster = new ClusterView(system);
    node =
        new Node(cluster.self(), settings, new GrantTable(), interceptors.clock(Clock.of(system)));
    meters = new Meters(settings.metrics() ? registryOf(system) : null, node.id().address());
    system.classicSystem().registerOnTermination((Runnable) meters::close);
    opened = new DeviceFinder(system, node).open(interceptors);
  }

  /** Returns once the manager has started its children. */
  static RdmaExtension start(ActorSystem<?> system) {
    var assembly = new Assembly(system);
    system.systemActorOf(
        Behaviors.setup(assembly::startManager),
        RemotingMessenger.MANAGER_NAME,
        Dispatchers.POLLING);
    RdmaExtension extension =
        assembly
            .started
            .orTimeout(
                system.settings().classicSettings().CreationTimeout().duration().toNanos(),
                TimeUnit.NANOSECONDS)
            .join();
    extension.addShutdownTasks(system);
    return extension;
  }

  private Behavior<RdmaManager.Command> startManager(ActorContext<RdmaManager.Command> context) {
    try {
      return assemble(context);
    } catch (RuntimeException e) {
      started.completeExceptionally(e);
      throw e;
    }
  }

  private Manager assemble(ActorContext<RdmaManager.Command> context) {
    Settings settings = node.settings();
    ActorRef<RdmaManager.Command> self = context.getSelf();
    Mailbox mailbox = Mailbox.of(context, node.clock());
    var remoting = new RemotingMessenger(system, node.id(), cluster.isUntrustedMode());
    var messenger =
        new PacedMessenger(
            interceptors.messenger(remoting), node.clock(), settings.handshakeRetry());
    var callMessenger = new CallMessenger(messenger);
    var seen = new SeenNumbers();
    var promises = new Promises(system.executionContext());
    var departed = new DepartedNodes(node);
    Devices devices = Devices.spawn(context, node.clock(), opened);

    var budget = new Budget(settings.limits().pinnedBytes(), node.clock());
    var pool = new Pool(settings.poolIdleBytes());
    var regionTable = new RegionTable(budget, pool);
    var regions =
        context.spawn(
            Regions.create(node, devices, promises, regionTable), "regions", Dispatchers.CONTROL);
    var pooledMemory = new PooledMemory(node, pool, regions, system.executionContext());
    var openInboxes = new OpenInboxes(node);
    var inboxes =
        context.spawn(Inboxes.create(node, openInboxes, regions), "inboxes", Dispatchers.POLLING);

    var paths = new Paths(context, node, self.narrow());
    var services =
        new PeerServices(
            node,
            devices,
            messenger,
            callMessenger,
            openInboxes::destination,
            system.classicSystem().eventStream()::publish,
            new ConnectionMeters(meters, settings.transports()),
            self.narrow());
    var peers = new Peers(context, services, paths, departed);
    var connects = new ConnectRequests(node, messenger, mailbox, peers);

    var remoteCalls =
        new RemoteCallsRef(
            node,
            callMessenger,
            departed,
            behavior -> context.spawn(behavior, "remote-calls", Dispatchers.CONTROL));
    var calls = remoteCalls.actor();
    OperationMeters operationMeters =
        settings.metrics() ? new OperationMeters(meters, node.clock()) : null;
    var broadcasts = new BroadcastsRef(node, operationMeters);
    var router = new Router(node, paths, openInboxes, pooledMemory, remoteCalls, broadcasts);
    Runner intercepted = interceptors.submissions(router);
    var submissions =
        new Submissions(
            node.clock(), router, intercepted, interceptors::allowsDirect, operationMeters);
    var relay =
        broadcasts.start(
            new BroadcastServices(
                pooledMemory,
                opened.host(),
                intercepted,
                router,
                messenger,
                cluster,
                departed,
                services.events(),
                new BroadcastMeters(meters)),
            behavior -> context.spawn(behavior, "broadcasts", Dispatchers.CONTROL));
    var tickets =
        context.spawn(
            Tickets.create(node, messenger, submissions, departed), "tickets", Dispatchers.POLLING);

    var leftovers = new Shutdown.Leftovers(paths, opened, promises, regionTable);
    var shutdown =
        new Shutdown(node, mailbox, router, peers, calls, relay, inboxes, regions, leftovers);
    var departures =
        new Departures(
            node, mailbox, cluster, departed, messenger, seen, peers, shutdown, calls, relay,
            tickets);
    var files =
        new FileServer(
            pooledMemory, submissions, system.dispatchers().lookup(DispatcherSelector.blocking()));
    var memory = new MemoryRequests(callMessenger, regions, pooledMemory, files);
    var envelopes =
        new Envelopes(
            node,
            remoting,
            messenger,
            callMessenger,
            seen,
            router,
            peers,
            connects,
            memory,
            departures,
            calls,
            relay,
            tickets);

    addGauges(paths, budget, pool);
    interceptors.inspection(
        () -> promises.ask(reply -> regions.tell(new RegionCommand.ListUnowned(reply))));
    started.complete(
        new RdmaExtension(
            system,
            self,
            paths,
            router,
            submissions,
            broadcasts,
            promises,
            pooledMemory,
            files,
            inboxes,
            openInboxes,
            opened.nicNames()));
    // Only now, because the cluster extension may be waiting for this one to start.
    departures.subscribe(context);
    return new Manager(
        context,
        node,
        submissions,
        tickets,
        peers,
        connects,
        envelopes,
        departures,
        shutdown,
        new Lanes(node, paths, meters, shutdown));
  }

  private void addGauges(Paths paths, Budget budget, Pool pool) {
    meters.gauge(Metric.BACKLOG, paths::backlog);
    meters.gauge(Metric.REGIONS, budget::regions);
    meters.gauge(Metric.PINNED, budget::used);
    meters.gauge(Metric.PINNED_LIMIT, node.settings().limits()::pinnedBytes);
    meters.gauge(Metric.POOL_IDLE, pool::idleBytes);
  }

  private static MeterRegistry registryOf(ActorSystem<?> system) {
    return system
        .settings()
        .setup()
        .get(RdmaMetricsSetup.class)
        .map(RdmaMetricsSetup::registry)
        .orElse(Metrics.globalRegistry);
  }
}
