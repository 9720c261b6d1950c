package dev.remora.internal.poller;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.TransportException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/** A node's pollers, and its paths to all peers in use, itself included. Thread-safe. */
public final class Paths {
  private static final int RECENT = 1024;

  /** Lanes have pollers of their own, because users' serializers run on them. */
  record LaneSupport(List<PollerRef> pollers, LaneReceivers receivers) {}

  final UnattachedCarriers unattached = new UnattachedCarriers();
  volatile boolean abandoned;

  private final Node node;
  private final ActorRef<PathEvent> manager;
  private final List<PollerRef> pollers;
  private final PollerRef gpuPoller;
  private final Map<Long, PeerPaths> byIncarnation = new ConcurrentHashMap<>();

  /** The live peers, and the retired ones whose paths are still closing. */
  private final Set<PeerPaths> unsettled = ConcurrentHashMap.newKeySet();

  /**
   * A cache of {@link #byIncarnation} that boxes no key. Threads race on it, and check what they
   * read.
   */
  private final @Nullable PeerPaths[] recent = new PeerPaths[RECENT];

  private int nextPoller;
  private volatile boolean closed;
  private volatile @Nullable LaneSupport lanes;

  /**
   * Starts the pollers as children of {@code parent}. All events of paths go to {@code manager}.
   */
  public Paths(ActorContext<?> parent, Node node, ActorRef<PathEvent> manager) {
    this.node = node;
    this.manager = manager;
    int threads = node.settings().threads();
    pollers =
        IntStream.range(0, threads)
            .mapToObj(
                i -> new PollerRef(parent, node.clock(), i, "poller-" + i, Dispatchers.POLLING))
            .toList();
    // A copy of GPU memory waits for the driver, which a polling thread must not.
    gpuPoller = new PollerRef(parent, node.clock(), threads, "gpu-poller", Dispatchers.CONTROL);
  }

  /**
   * The paths to a node, made if there are none. After {@link #refuseAll} it throws instead of
   * making any.
   */
  public PeerPaths to(NodeId peer) {
    PeerPaths known = find(peer);
    return known != null ? known : add(peer);
  }

  public @Nullable PeerPaths find(NodeId peer) {
    long incarnation = peer.incarnation();
    PeerPaths known = recent[placeOf(incarnation)];
    if (known == null || known.node().incarnation() != incarnation || known.isClosed()) {
      known = byIncarnation.get(incarnation);
      recent[placeOf(incarnation)] = known;
    }
    return known;
  }

  /** Starts the lanes' pollers as children of {@code parent}. */
  public void enableLanes(ActorContext<?> parent, Props dispatcher, LaneReceivers receivers) {
    lanes =
        new LaneSupport(
            IntStream.range(0, pollers.size())
                .mapToObj(
                    i ->
                        new PollerRef(
                            parent,
                            node.clock(),
                            gpuPoller.number + 1 + i,
                            "lane-poller-" + i,
                            dispatcher))
                .toList(),
            receivers);
  }

  public List<PeerPaths> live() {
    return List.copyOf(byIncarnation.values());
  }

  /** Fails a peer's work and closes its paths. The next operation for that node gets new ones. */
  public void close(PeerPaths peer, TransportException why) {
    byIncarnation.remove(peer.node().incarnation(), peer);
    peer.close(why);
  }

  /** Refuses all operations from now on. */
  public synchronized void refuseAll() {
    closed = true;
  }

  public boolean refusesAll() {
    return closed;
  }

  /** The transfers and messages without a result. */
  public long backlog() {
    return unsettled.stream()
        .mapToLong(peer -> peer.transfers().inside() + peer.messages().inside())
        .sum();
  }

  /**
   * Fails all work and closes every carrier on the calling thread, once the node's actors have
   * stopped.
   */
  public void closeAfterStop() {
    refuseAll();
    abandoned = true;
    unattached.close();
    for (PeerPaths peer : unsettled) {
      close(peer, node.shutDown());
      peer.openPaths().forEach(path -> path.closeAfterStop(node.shutDown()));
    }
  }

  PollerRef poller(int number) {
    return pollers.get(number % pollers.size());
  }

  boolean hasLanes() {
    return lanes != null;
  }

  LaneSupport lanes() {
    return requireNonNull(lanes);
  }

  PollerRef gpuPoller() {
    return gpuPoller;
  }

  void report(PathEvent event) {
    manager.tell(event);
  }

  void forget(PeerPaths settled) {
    unsettled.remove(settled);
    recent[placeOf(settled.node().incarnation())] = null;
  }

  private synchronized PeerPaths add(NodeId peer) {
    if (closed) {
      throw node.shutDown();
    }
    return byIncarnation.computeIfAbsent(
        peer.incarnation(),
        _ -> {
          nextPoller = (nextPoller + 1) % pollers.size();
          var made = new PeerPaths(node, peer, this, nextPoller);
          unsettled.add(made);
          return made;
        });
  }

  private static int placeOf(long incarnation) {
    return Long.hashCode(incarnation) & (RECENT - 1);
  }
}
