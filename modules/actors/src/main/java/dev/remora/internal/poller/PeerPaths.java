package dev.remora.internal.poller;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.KeyedLimiter;
import dev.remora.internal.runtime.Limiter;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.spi.Channel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The paths to and from one peer, and the limits on what waits for it. Thread-safe. */
public final class PeerPaths {
  final Node self;
  private final NodeId node;
  private final Paths all;
  private final int firstPoller;
  private final Limiter transfers;
  private final Limiter batchParts;
  private final KeyedLimiter messages;
  private final TransferPath main;
  private final SendPath sends;
  private final Map<PathId, TransferPath> others = new ConcurrentHashMap<>();

  /** The paths that have not reported their close. Guarded by this object's lock. */
  private final Set<Path> open = new HashSet<>();

  /** Guarded by this object's lock. */
  private final Map<PathId, ChannelPath> channels = new HashMap<>();

  private final LongMoves longMoves = new LongMoves();
  private final boolean expectsRails;
  private volatile @Nullable TransportException closedBecause;
  private volatile List<String> features = List.of();
  private volatile @Nullable Rails rails;
  private final AtomicReference<@Nullable Runnable> onNextUse = new AtomicReference<>();

  PeerPaths(Node self, NodeId node, Paths all, int firstPoller) {
    this.self = self;
    this.node = node;
    this.all = all;
    this.firstPoller = firstPoller;
    expectsRails = self.settings().tcp().asksForRails() && !self.is(node);
    int backlog = self.settings().limits().backlog();
    transfers = new Limiter(backlog);
    batchParts = new Limiter(backlog);
    messages = new KeyedLimiter(backlog);
    main = new TransferPath(this, PathId.MAIN);
    sends = new SendPath(this);
    open.addAll(List.of(main, sends));
  }

  public NodeId node() {
    return node;
  }

  /** The time on this node's clock. */
  public long nanoTime() {
    return self.clock().nanoTime();
  }

  public TransferPath main() {
    return main;
  }

  public SendPath sends() {
    return sends;
  }

  /** The path with that id, made if there is none. It connects when it gets work. */
  public TransferPath path(PathId id) {
    TransferPath known = id.equals(PathId.MAIN) ? main : others.get(id);
    return known != null ? known : add(id);
  }

  /**
   * Has a poller receive from a channel. Returns null, and the caller keeps the channel, after the
   * close.
   */
  public @Nullable ReceivePath receive(
      Channel channel, LongFunction<@Nullable Destination> inboxes) {
    return receive(
        PathId.MESSAGES, channel, wake -> new InboxEnd(new Intake(channel, inboxes, wake)));
  }

  /** As the other, for any protocol. {@code end} is given the action that has it pumped. */
  public synchronized @Nullable ReceivePath receive(
      PathId id, Channel channel, Function<Runnable, ChannelEnd> end) {
    if (closedBecause != null) {
      return null;
    }
    var path = new ReceivePath(this, id, channel, end);
    open.add(path);
    path.wake();
    return path;
  }

  /** As {@link #receive}, for a lane. */
  public @Nullable ReceivePath receiveLane(Channel channel) {
    return receive(
        PathId.LANE, channel, wake -> all.lanes().receivers().accept(node, channel, wake));
  }

  /** Whether this node runs the remoting module. */
  public boolean acceptsLanes() {
    return all.hasLanes();
  }

  /** The lane or a control path, which is made if there is none. Throws after the close. */
  public synchronized ChannelPath channelPath(PathId id) {
    if (closedBecause != null) {
      throw closedBecause;
    }
    ChannelPath path = channels.computeIfAbsent(id, _ -> new ChannelPath(this, id));
    open.add(path);
    return path;
  }

  /** Null unless the peer has several rails. */
  public @Nullable Rails rails() {
    return rails;
  }

  public LongMoves longMoves() {
    return longMoves;
  }

  public Clock clock() {
    return self.clock();
  }

  public void setRails(Rails found) {
    rails = found;
  }

  /** Whether the peer has several rails, or will have once the main path has first connected. */
  public boolean mayHaveRails() {
    return rails != null || (expectsRails && !main.hasConnected());
  }

  /** The number that devices know the poller of a path by. */
  public int pollerNumberOf(PathId id) {
    return pollerOf(id).number;
  }

  /** Counts the transfers without a result. */
  public Limiter transfers() {
    return transfers;
  }

  /** Counts the parts of batches that travel as the rows of one transfer. */
  public Limiter batchParts() {
    return batchParts;
  }

  /** Counts the messages without a result, by inbox. */
  public KeyedLimiter messages() {
    return messages;
  }

  /** Whether the last handshake has agreed on that feature of the protocol. */
  public boolean supports(String feature) {
    return features.contains(feature);
  }

  public void setFeatures(List<String> agreed) {
    features = agreed;
  }

  public boolean isClosed() {
    return closedBecause != null;
  }

  /** Whether every path has reported its close. */
  public synchronized boolean isSettled() {
    return open.isEmpty();
  }

  public UnattachedCarriers unattached() {
    return all.unattached;
  }

  /** Runs an action once, on a poller, when a path to the peer next has work. */
  public void whenNextUsed(Runnable action) {
    onNextUse.set(action);
  }

  void onUse() {
    Rails known = rails;
    if (known != null) {
      known.onUse();
    }
    Runnable action = onNextUse.get() == null ? null : onNextUse.getAndSet(null);
    if (action != null) {
      action.run();
    }
  }

  /** Whether the pollers have stopped. */
  boolean isAbandoned() {
    return all.abandoned;
  }

  PollerRef pollerOf(PathId id) {
    return switch (id.kind()) {
      case OWN_GPUS -> all.gpuPoller();
      case LANE -> all.lanes().pollers().get(firstPoller);
      default -> all.poller(firstPoller + id.stripe() + id.initiatorNic() + id.targetNic());
    };
  }

  void report(PathEvent event) {
    all.report(event);
  }

  synchronized void close(TransportException why) {
    if (closedBecause == null) {
      closedBecause = why;
      open.forEach(path -> path.close(why));
    }
  }

  void onClosed(Path path) {
    synchronized (this) {
      open.remove(path);
      if (open.isEmpty()) {
        all.forget(this);
      }
    }
    report(new PathEvent.Closed(path));
  }

  synchronized List<Path> openPaths() {
    return List.copyOf(open);
  }

  private synchronized TransferPath add(PathId id) {
    if (closedBecause != null) {
      // It has been closed too, and fails the work for the same reason.
      return main;
    }
    TransferPath path = others.computeIfAbsent(id, _ -> new TransferPath(this, id));
    open.add(path);
    return path;
  }
}
