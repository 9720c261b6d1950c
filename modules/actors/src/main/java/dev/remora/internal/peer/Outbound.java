package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.OutboundPath;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.Backoff;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.wire.Protocol;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The initiator's side of the handshake for one path: tries each way in turn until one gives a link
 * or a channel. It lives inside a {@link Peer}.
 *
 * <p>The path gets its carrier only after the target has said that its end is ready. An answer to
 * anything but the present try is ignored, so a late or repeated one resets nothing.
 */
final class Outbound {
  private static final Logger LOG = LoggerFactory.getLogger(Outbound.class);

  private static final long EARLY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Shared by all peers, so that a peer's successor for the same node goes on counting. */
  private static final AtomicLong EPOCHS = new AtomicLong();

  /** A device's answer or a timer, which comes back through the peer's mailbox. */
  sealed interface Step {}

  private record PauseOver() implements Step {}

  private record Offer(
      Way way, DeviceRef device, DeviceRef.Dialed dialed, long epoch, long madeNanos)
      implements Step {}

  private record ResendDue(long epoch) implements Step {}

  private record Connected(Carrier carrier, Offer offer, @Nullable Grant readBackTarget)
      implements Step {}

  /** {@code accepted} is the offer, if the peer had accepted it. */
  private record Failed(String transport, String why, @Nullable Offer accepted) implements Step {}

  /** Gets the end of each {@link #connect()}. */
  interface Listener {
    /** The ways that a new connection of the path may take, the best first. */
    List<Way> waysFor(PathId path);

    void onConnected(PathId path, Way way, String route);

    /** {@code silent}: the node never answered. */
    void onUnreachable(OutboundPath<?> path, TransportException why, boolean silent);
  }

  private final PeerServices services;
  private final Node node;
  private final OutboundPath<?> path;
  private final NodeId peer;
  private final Devices devices;
  private final ActorRef<Peer.Command> self;
  private final Listener listener;
  private final long since;
  private final Ways ways;
  private final TransportReport report;

  /** The transports and rails, and the pairs of NICs, that this round has tried. */
  private final Set<Way> tried = new HashSet<>();

  private final Set<String> refusals = new LinkedHashSet<>();

  private final Map<String, String> ruledOut = new HashMap<>();
  private @Nullable Offer offer;

  /** The accepted offer that the device is connecting. */
  private @Nullable Offer dialing;

  private @Nullable Cancellable timer;
  private String lastTransport = "";
  private long epoch;
  private long evictedEpoch;
  private long attachedEpoch;

  /** That of the latest try. */
  private @Nullable Way way;

  private boolean retiring;
  private String route = "";
  private int failures;
  private long attachedNanos;

  /** How many carriers in a row were lost right after their handshake. */
  private int earlyLosses;

  private boolean connecting;
  private boolean pausing;
  private boolean attached;
  private boolean closed;

  Outbound(
      PeerServices services,
      OutboundPath<?> path,
      ActorRef<Peer.Command> self,
      Listener listener,
      Ways ways,
      long since) {
    this.ways = ways;
    this.services = services;
    this.path = path;
    this.self = self;
    this.listener = listener;
    this.since = since;
    node = services.node();
    peer = path.peer().node();
    devices = services.devices();
    report = new TransportReport(services, peer, path.id());
  }

  /** An epoch that is above those of all tries so far. */
  static long nextEpoch() {
    return EPOCHS.incrementAndGet();
  }

  /** The epoch of the last try that gave the path a carrier. */
  long attachedEpoch() {
    return attachedEpoch;
  }

  /** The ends of that try's connection. */
  String route() {
    return route;
  }

  void detachIfOn(Way dead, String why) {
    if (attached && dead.equals(way)) {
      path.detach(why);
    } else if (dead.equals(way)) {
      abortDial();
    }
  }

  /** The ways that might serve the path better than its present one. */
  Stream<Way> fasterWays() {
    Way present = way;
    PathId.Kind kind = path.id().kind();
    if (!attached
        || retiring
        || present == null
        || kind == PathId.Kind.CONTROL
        || kind == PathId.Kind.TRIAL) {
      return Stream.empty();
    }
    return listener.waysFor(path.id()).stream()
        .filter(
            it ->
                ways.rankOf(it) < ways.rankOf(present)
                    && ways.isPromising(it)
                    && !ruledOut.containsKey(it.transport()));
  }

  /** Has the path give up its carrier without failing any work. */
  void retire(String why) {
    retiring = true;
    path.retire(why);
  }

  /** Whether the carrier that the path has just lent was lost for no fault of its way. */
  boolean isLossBlameless() {
    return retiring || (path instanceof TransferPath transfers && transfers.sawRefusal());
  }

  /** Whether no try is under way, so that no device holds anything for one. */
  boolean isIdle() {
    return !connecting;
  }

  boolean isAttached() {
    return attached;
  }

  /**
   * Starts to connect, after a pause if that failed the last time or connections keep breaking at
   * once.
   */
  void connect() {
    if (closed || connecting) {
      return;
    }
    connecting = true;
    tried.clear();
    refusals.clear();

    // The pause after early losses does not grow, because on a NIC each stale handle costs a
    // connection.
    pausing = failures > 0 || earlyLosses > 2;
    if (pausing) {
      after(Backoff.after(failures), new PauseOver());
    } else {
      tryNext();
    }
  }

  void onStep(Step step) {
    switch (step) {
      case PauseOver _ -> {
        pausing = false;
        tryNext();
      }
      case Offer made -> {
        offer = made;
        send(made.epoch);
      }
      case ResendDue(long number) -> send(number);
      case Connected(Carrier carrier, Offer taken, var readBackTarget) ->
          onConnected(carrier, taken, readBackTarget);
      case Failed(String transport, String why, var accepted) -> {
        dialing = null;
        if (accepted != null) {
          hangUp();
          ways.onRoute(accepted.way, accepted.dialed.pending().route());
        }
        onTryFailed(transport, why);
      }
    }
  }

  void onAccepted(Wire.Accepted accepted) {
    Offer taken = take(accepted.epoch());
    if (taken != null) {
      dialing = taken;
      path.peer().setFeatures(Protocol.common(accepted.features()));
      ways.onAccepted(accepted);
      pipe(
          readBackTargetFor(taken)
              .thenCompose(
                  target ->
                      taken
                          .device
                          .connect(taken.dialed, accepted.answer())
                          .thenApply(
                              carrier -> {
                                path.peer().unattached().add(carrier);
                                return new Connected(carrier, taken, target.orElse(null));
                              })),
          taken.device,
          taken);
    }
  }

  private CompletableFuture<Optional<Grant>> readBackTargetFor(Offer taken) {
    if (path.id().hasChannel()
        || path.id().equals(PathId.OWN_NIC)
        || !ways.needsReadBack(taken.way)) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    return taken
        .device
        .readBackTarget(taken.way.nics().initiator())
        .thenApply(Optional::of)
        .whenComplete(
            (_, failure) -> {
              if (failure != null) {
                taken.device.discard(taken.dialed);
              }
            });
  }

  void onRefused(Wire.Refused refused) {
    Offer taken = take(refused.epoch());
    if (taken != null) {
      taken.device.discard(taken.dialed);
      onTryFailed(taken.device.transport(), "the peer refused: " + refused.reason());
    }
  }

  void onEvicted(Wire.Evicted evicted) {
    if (evicted.epoch() == epoch) {
      evictedEpoch = epoch;
      Offer unanswered = take(epoch);
      if (unanswered != null) {
        // The target has accepted and closed this try, and will not answer it again.
        unanswered.device.discard(unanswered.dialed);
        hangUp();
        tried.remove(unanswered.way);
        tryNext();
      }
      detachIfEvicted();
    }
  }

  /**
   * The path's carrier has been closed. {@code unfit}: its transport cannot do some of the work.
   */
  void onLost(String why, boolean unfit) {
    LOG.debug("{} lost its connection to {}: {}", node.id(), peer, why);
    attached = false;
    retiring = false;
    earlyLosses = node.clock().nanoTime() - attachedNanos < EARLY_NANOS ? earlyLosses + 1 : 0;
    if (unfit) {
      ruledOut.put(lastTransport, why);
    }
    hangUp();
  }

  /** Gives up for good. A try whose device is still at work ends with its next step. */
  void close() {
    closed = true;
    abortDial();
    if (withdrawOffer() || pausing) {
      connecting = false;
    }
  }

  private void abortDial() {
    if (dialing != null) {
      dialing.dialed.pending().abort();
    }
  }

  private void tryNext() {
    Way next =
        listener.waysFor(path.id()).stream()
            .filter(it -> !tried.contains(it))
            .findFirst()
            .orElse(null);
    if (closed || next == null) {
      giveUp("no transport reaches " + peer + ". " + String.join(". ", refusals), false);
      return;
    }
    tried.add(next);
    String transport = next.transport();
    DeviceRef device = devices.find(transport, next.nics().initiator());
    if (device == null || ruledOut.containsKey(transport)) {
      onTryFailed(transport, ruledOut.getOrDefault(transport, devices.whyNot(transport)));
      return;
    }
    long number = nextEpoch();
    // Read after the number is taken, so that a retired peer never outnumbers its successor.
    if (path.peer().isClosed()) {
      closed = true;
      connecting = false;
      return;
    }
    epoch = number;
    way = next;
    pipe(
        device
            .dial(path.id(), path.peer().pollerNumberOf(path.id()), Math.max(0, next.rail()))
            .thenApply(dialed -> new Offer(next, device, dialed, number, node.clock().nanoTime())),
        device,
        null);
  }

  private void send(long number) {
    Offer current = offer;
    if (current == null || current.epoch != number) {
      return;
    }
    if (closed
        || node.clock().nanoTime() - current.madeNanos
            > node.settings().connectTimeout().toNanos()) {
      withdrawOffer();
      giveUp(node.silenceOf(peer), true);
    } else {
      after(node.settings().handshakeRetry(), new ResendDue(number));
      services
          .messenger()
          .send(
              peer,
              new Wire.Connect(
                  path.id(),
                  number,
                  current.device.transport(),
                  current.dialed.offer(),
                  Protocol.FEATURES,
                  since,
                  current.way.nics().target()));
    }
  }

  private boolean withdrawOffer() {
    Offer taken = take(epoch);
    if (taken != null) {
      taken.device.discard(taken.dialed);
      hangUp();
    }
    return taken != null;
  }

  /** The offer with that epoch, for the first caller only. */
  private @Nullable Offer take(long number) {
    Offer current = offer;
    if (current == null || current.epoch != number) {
      return null;
    }
    offer = null;
    if (timer != null) {
      timer.cancel();
    }
    return current;
  }

  /** Lets the target free its end of the latest try. */
  private void hangUp() {
    services.messenger().send(peer, new Wire.Hangup(path.id(), epoch));
  }

  private void onTryFailed(String transport, String why) {
    refusals.add("Not " + transport + ": " + why);
    tryNext();
  }

  private void onConnected(Carrier carrier, Offer taken, @Nullable Grant readBackTarget) {
    failures = 0;
    connecting = false;
    dialing = null;
    String transport = carrier.transport();
    if (path instanceof TransferPath transfers) {
      transfers.expect(taken.way.nics(), readBackTarget);
    }
    if (closed || !path.attach(carrier)) {
      path.peer().unattached().discard(carrier);
      hangUp();
      return;
    }
    path.peer().unattached().remove(carrier);
    attached = true;
    attachedNanos = node.clock().nanoTime();
    if (!path.id().equals(PathId.TRIAL)) {
      report.onConnected(transport, refusals);
      lastTransport = transport;
    }
    attachedEpoch = taken.epoch;
    Pending.Route taking = taken.dialed.pending().route();
    ways.onRoute(taken.way, taking);
    ways.onConnected(path.id(), taken.way);
    route = taken.way.isVerbs() ? ways.describe(taken.way.nics()) : taking.description();
    listener.onConnected(path.id(), taken.way, route);
    detachIfEvicted();
  }

  private void detachIfEvicted() {
    if (attached && evictedEpoch == epoch) {
      path.detach("the peer has closed the connection");
    }
  }

  private void giveUp(String why, boolean silent) {
    connecting = false;
    if (!closed) {
      // A transport that can do only some of the work is better than none.
      ruledOut.clear();
      if (failures++ == 0 && !path.id().equals(PathId.TRIAL)) {
        LOG.warn("{} cannot connect: {}", node.id(), why);
      }
      listener.onUnreachable(path, new TransportException(Fault.UNREACHABLE, why), silent);
    }
  }

  private void after(Duration delay, Step step) {
    timer = node.clock().schedule(delay, () -> self.tell(new Peer.OutboundStep(this, step)));
  }

  private void pipe(CompletableFuture<Step> call, DeviceRef device, @Nullable Offer accepted) {
    var _ =
        call.exceptionally(
                thrown ->
                    new Failed(
                        device.transport(), TransportException.from(thrown).getMessage(), accepted))
            .thenAccept(step -> self.tell(new Peer.OutboundStep(this, step)));
  }
}
