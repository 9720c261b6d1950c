package dev.remora.internal.peer;

import dev.remora.RdmaConnection;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.OutboundPath;
import dev.remora.internal.poller.PathEvent;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** This node's connections to one peer, with their rails. It lives inside a {@link Peer}. */
final class Outbounds implements Outbound.Listener, RailKeeper.Connections {

  /** The peer actor's part. */
  interface Listener {
    void onUp(PathId path, String transport);

    /** Transfers have no way to the peer. */
    void onUnreachable(TransportException why);

    /** The node has never answered. Returns whether the peer is retired for that. */
    boolean tryRetire(TransportException why);
  }

  private final PeerServices services;
  private final PeerPaths paths;
  private final ControlChannels controls;
  private final ActorRef<Peer.Command> self;
  private final Mailbox mailbox;
  private final Listener listener;
  private final Map<PathId, Outbound> all = new HashMap<>();
  private final Ways ways;
  private final Fences fences;
  private final Upgrades upgrades;
  private final long firstEpoch = Outbound.nextEpoch();

  /** Null unless the main path has found several rails. */
  private @Nullable RailKeeper keeper;

  private boolean closing;

  Outbounds(
      PeerServices services,
      PeerPaths paths,
      ControlChannels controls,
      ActorRef<Peer.Command> self,
      Mailbox mailbox,
      Listener listener) {
    this.services = services;
    this.paths = paths;
    this.controls = controls;
    this.self = self;
    this.mailbox = mailbox;
    this.listener = listener;
    ways = new Ways(services.devices());
    fences = new Fences(services.node(), paths.node(), controls);
    upgrades = new Upgrades(services.node().settings().paths(), paths, mailbox, all.values());
  }

  Optional<Outbound> find(PathId path) {
    return Optional.ofNullable(all.get(path));
  }

  Optional<RailKeeper> keeper() {
    return Optional.ofNullable(keeper);
  }

  /** Each rail but the main one, and that one too if it is down. */
  List<RdmaConnection> describeRails() {
    return keeper == null ? List.of() : keeper.describe();
  }

  boolean areIdle() {
    return all.values().stream().allMatch(Outbound::isIdle);
  }

  void onWanted(OutboundPath<?> path) {
    if (!closing && (keeper == null || !keeper.onWanted(path))) {
      of(path).connect();
    }
  }

  /** Closes the carrier that the path has lent. */
  void onLost(PathEvent.Lost lost) {
    Outbound outbound = all.get(lost.path().id());
    if (outbound != null && lost.path().id().runsBesideRails()) {
      // Also without a keeper, since the rails may be found before this link's transfers fail.
      fences.onLost(lost.path().id(), outbound.attachedEpoch());
    }
    if (outbound != null && keeper != null) {
      keeper.onLost(
          lost.path().id(), outbound.attachedEpoch(), lost.why(), outbound.isLossBlameless());
    }
    lost.path().closeLentCarrier();
    if (outbound != null) {
      outbound.onLost(lost.why(), lost.unfit());
    }
  }

  void close() {
    closing = true;
    all.values().forEach(Outbound::close);
  }

  @Override
  public List<Way> waysFor(PathId path) {
    if (path.carriesRail()) {
      return keeper == null ? ways.ofFirstContact() : ways.ofRail(path.stripe());
    }
    return switch (path.kind()) {
      case CONTROL -> ways.ofControl(path.stripe());
      case MESSAGES, LANE ->
          ways.ofChannel(keeper == null ? IntStream.empty() : keeper.railsForChannel());
      case TRIAL -> upgrades.candidates();
      default -> ways.ofOther(path);
    };
  }

  @Override
  public void connect(TransferPath path) {
    if (!closing && !of(path).isAttached()) {
      of(path).connect();
    }
  }

  @Override
  public void detachChannels(Way way, String why) {
    Stream.of(PathId.MESSAGES, PathId.LANE)
        .flatMap(id -> find(id).stream())
        .forEach(it -> it.detachIfOn(way, why));
  }

  @Override
  public void onConnected(PathId path, Way way, String route) {
    fences.onConnected(path);
    boolean hasRails =
        ways.rails() > 1
            && !way.transport().equals(Devices.SHM)
            && !services.node().is(paths.node());
    if (keeper != null) {
      keeper.onConnected(path, way, route);
    } else if (hasRails && path.equals(PathId.MAIN)) {
      keeper = new RailKeeper(services, paths, controls, this, mailbox, ways, fences);
      keeper.onConnected(path, way, route);
      keeper.publish();
    } else if (hasRails) {
      // This path needs the rails too, to move to one that lives.
      paths.main().connect();
    }
    listener.onUp(path, way.transport());
    upgrades.onConnected(path, way);
  }

  @Override
  public void onUnreachable(OutboundPath<?> path, TransportException why, boolean silent) {
    boolean isMain = path.id().equals(PathId.MAIN);
    if (silent
        && all.values().stream().allMatch(it -> it.isIdle() && !it.isAttached())
        && listener.tryRetire(why)) {
      return;
    }
    if (keeper == null && isMain && ways.rails() > 1) {
      // The first rail is down, and the work that has waited for it looks for another.
      keeper = new RailKeeper(services, paths, controls, this, mailbox, ways, fences);
      keeper.publish();
      path.refuse(new TransportException(Fault.TRANSPORT_ERROR, why.getMessage()));
    } else if (keeper == null || !keeper.onUnreachable(path.id(), why)) {
      path.refuse(why);
    }
    if (path.id().equals(PathId.TRIAL)) {
      upgrades.onTrialEnded();
    } else if (keeper == null ? isMain : keeper.isUnreachable()) {
      listener.onUnreachable(why);
    }
  }

  private Outbound of(OutboundPath<?> path) {
    return all.computeIfAbsent(
        path.id(), _ -> new Outbound(services, path, self, this, ways, firstEpoch));
  }
}
