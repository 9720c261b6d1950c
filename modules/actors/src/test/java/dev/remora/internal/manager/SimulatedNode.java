package dev.remora.internal.manager;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaEvent;
import dev.remora.RdmaInbox;
import dev.remora.RdmaManager;
import dev.remora.internal.broadcast.BroadcastServices;
import dev.remora.internal.broadcast.BroadcastsRef;
import dev.remora.internal.config.Settings;
import dev.remora.internal.device.Devices;
import dev.remora.internal.device.OpenedDevices;
import dev.remora.internal.file.FileServer;
import dev.remora.internal.inbox.Inboxes;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.Budget;
import dev.remora.internal.memory.Pool;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.memory.RegionTable;
import dev.remora.internal.memory.Regions;
import dev.remora.internal.metrics.BroadcastMeters;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.metrics.Meters;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.peer.CallMessenger;
import dev.remora.internal.peer.ConnectRequests;
import dev.remora.internal.peer.PeerServices;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.simulation.RecordingMessenger;
import dev.remora.internal.simulation.ScriptedDevice;
import dev.remora.internal.simulation.Simulation;
import dev.remora.internal.submit.RemoteCallsRef;
import dev.remora.internal.submit.Router;
import dev.remora.internal.submit.Submissions;
import dev.remora.internal.submit.Tickets;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.PacedMessenger;
import dev.remora.internal.wire.Protocol;
import dev.remora.internal.wire.RemotingMessenger;
import dev.remora.internal.wire.SeenNumbers;
import dev.remora.internal.wire.Wire;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorRefWithCell;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import scala.jdk.javaapi.CollectionConverters;

/**
 * All actors of a node in a {@link Simulation}, with scripted devices. {@link Assembly} cannot make
 * it, because that takes the node's address from remoting.
 */
public final class SimulatedNode {
  public final Node node;
  public final RecordingMessenger messenger = new RecordingMessenger();
  public final ScriptedDevice shm = new ScriptedDevice("shm");
  public final ScriptedDevice tcp = new ScriptedDevice("tcp");
  public final List<RdmaEvent> events = new ArrayList<>();
  public Rdma rdma;
  public Paths paths;
  public Budget budget;

  private final Simulation simulation;
  private final ActorRef<RdmaManager.Command> manager;

  /** {@code settings} are those below {@code remora}. The node has no verbs device. */
  public SimulatedNode(Simulation simulation, String host, String settings) {
    this.simulation = simulation;
    node = simulation.node(host, settings);
    manager = simulation.spawn(Behaviors.setup(this::assemble));
  }

  /** Lets the two nodes' messages reach each other. */
  public static void join(SimulatedNode one, SimulatedNode other) {
    one.messenger.next = (to, message) -> other.deliver(one, to, message);
    other.messenger.next = (to, message) -> one.deliver(other, to, message);
  }

  public Address address() {
    return node.id().address();
  }

  public RdmaBuffer buffer(long size) {
    return simulation.get(rdma.register(Arena.ofAuto().allocate(size, Long.BYTES))).buffer();
  }

  public RdmaInbox inbox(int slots, List<RdmaArrival> arrivals) {
    return simulation.get(
        rdma.openInbox(
            InboxOptions.defaults().withSlots(slots).withMaxMessageSize(64),
            simulation.receiver(arrivals::add)));
  }

  public void receive(SimulatedNode from, Wire message) {
    deliver(from, node.id(), message);
  }

  /** Runs the last phase of a coordinated shutdown. */
  public CompletableFuture<Done> close() {
    var closed = new CompletableFuture<Done>();
    manager.tell(new Shutdown.Close(closed));
    return closed;
  }

  /** Stops the actors, as the end of their system does. */
  public void stop() {
    simulation.stop(manager);
    simulation.settle();
  }

  public List<String> peerActors() {
    var cell = (ActorRefWithCell) Adapter.toClassic(manager);
    return CollectionConverters.asJavaCollection(cell.children()).stream()
        .map(it -> it.path().name())
        .filter(it -> it.startsWith("peer-"))
        .toList();
  }

  private void deliver(SimulatedNode from, NodeId to, Wire message) {
    if (to.address().equals(address())) {
      manager.tell(
          new Envelope(
              Protocol.OLDEST,
              Protocol.NEWEST,
              from.node.id(),
              to.incarnation(),
              message,
              true,
              true));
    }
  }

  private Manager assemble(ActorContext<RdmaManager.Command> context) {
    var system = context.getSystem();
    var self = context.getSelf();
    Executor executor = context.getExecutionContext();
    Settings settings = node.settings();
    Map<String, Availability> available = new LinkedHashMap<>();
    available.put("shm", new Availability.Available(shm));
    available.put("verbs", new Availability.Missing("there is no NIC"));
    available.put("tcp", new Availability.Available(tcp));
    available.keySet().retainAll(settings.transports());
    var opened =
        new OpenedDevices(available, List.of(), List.of(), List.of(), _ -> 0, (_, _) -> false, 0);
    Devices devices = Devices.spawn(context, node.clock(), opened);
    Mailbox mailbox = Mailbox.of(context, node.clock());
    var paced = new PacedMessenger(messenger, node.clock(), settings.handshakeRetry());
    var promises = new Promises(executor);
    var departed = new DepartedNodes(node);
    budget = new Budget(settings.limits().pinnedBytes(), node.clock());
    var pool = new Pool(settings.poolIdleBytes());
    var regionTable = new RegionTable(budget, pool);
    var regions =
        context.spawnAnonymous(
            Regions.create(node, devices, promises, regionTable), Dispatchers.CONTROL);
    var pooledMemory = new PooledMemory(node, pool, regions, executor);
    var open = new OpenInboxes(node);
    var inboxes = context.spawnAnonymous(Inboxes.create(node, open, regions), Dispatchers.POLLING);
    paths = new Paths(context, node, self.narrow());
    var meters = new ConnectionMeters(new Meters(null, address()), settings.transports());
    var seen = new SeenNumbers();
    var services =
        new PeerServices(
            node,
            devices,
            paced,
            new CallMessenger(paced),
            open::destination,
            events::add,
            meters,
            self.narrow());
    var peers = new Peers(context, services, paths, departed);
    var connects = new ConnectRequests(node, paced, mailbox, peers);
    var remoteCalls =
        new RemoteCallsRef(
            node,
            paced,
            departed,
            behavior -> context.spawnAnonymous(behavior, Dispatchers.CONTROL));
    var calls = remoteCalls.actor();
    var broadcasts = new BroadcastsRef(node, null);
    var router = new Router(node, paths, open, pooledMemory, remoteCalls, broadcasts);
    var relay =
        broadcasts.start(
            new BroadcastServices(
                pooledMemory,
                0,
                router,
                router,
                paced,
                new ClusterView(system),
                departed,
                events::add,
                new BroadcastMeters(new Meters(null, address()))),
            behavior -> context.spawnAnonymous(behavior, Dispatchers.CONTROL));
    var submissions = new Submissions(node.clock(), router, router, () -> true, null);
    var tickets =
        context.spawnAnonymous(
            Tickets.create(node, paced, submissions, departed), Dispatchers.POLLING);
    var leftovers = new Shutdown.Leftovers(paths, opened, promises, regionTable);
    var shutdown =
        new Shutdown(node, mailbox, router, peers, calls, relay, inboxes, regions, leftovers);
    var departures =
        new Departures(
            node,
            mailbox,
            new ClusterView(system),
            departed,
            paced,
            seen,
            peers,
            shutdown,
            calls,
            relay,
            tickets);
    var files = new FileServer(pooledMemory, submissions, Runnable::run);
    var envelopes =
        new Envelopes(
            node,
            new RemotingMessenger(system, node.id(), false),
            paced,
            paced,
            seen,
            router,
            peers,
            connects,
            new MemoryRequests(paced, regions, pooledMemory, files),
            departures,
            calls,
            relay,
            tickets);
    rdma =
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
            open,
            List.of());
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
        new Lanes(node, paths, new Meters(null, node.id().address()), shutdown));
  }
}
