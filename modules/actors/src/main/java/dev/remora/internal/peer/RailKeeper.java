package dev.remora.internal.peer;

import dev.remora.RdmaConnection;
import dev.remora.RdmaInternals;
import dev.remora.internal.config.Settings;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.model.Connection;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.ChannelPath;
import dev.remora.internal.poller.OutboundPath;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.Rail;
import dev.remora.internal.poller.Rails;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects the rails to one peer, finds those that have died, and has their links fenced. It lives
 * inside a {@link Peer}.
 *
 * <p>From the loss of a link until the peer has confirmed its fence, all new transfers are parked.
 * So a write that was given up on one rail cannot land after a newer one on another.
 */
final class RailKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(RailKeeper.class);

  /** The watch ends after so many checks without work, so that an idle peer costs nothing. */
  private static final int IDLE_CHECKS = 10;

  /** The connections that the keeper looks after. */
  interface Connections {
    /** Starts to connect the path, unless it is connecting or connected. */
    void connect(TransferPath path);

    /** Gives up the channels for inboxes and for the lane, if they take that way. */
    void detachChannels(Way way, String why);
  }

  private final PeerServices services;
  private final PeerPaths paths;
  private final ControlChannels controls;
  private final Connections connections;
  private final Mailbox mailbox;
  private final Ways ways;
  private final Fences fences;
  private final List<RailHealth> all = new ArrayList<>();
  private final Rails rails;
  private int idleChecks;
  private boolean hasParked;
  private String lastRefusal = "";

  /** To be made when a handshake of the main path has found several rails. It is the first. */
  RailKeeper(
      PeerServices services,
      PeerPaths paths,
      ControlChannels controls,
      Connections connections,
      Mailbox mailbox,
      Ways ways,
      Fences fences) {
    this.services = services;
    this.paths = paths;
    this.controls = controls;
    this.connections = connections;
    this.mailbox = mailbox;
    this.ways = ways;
    this.fences = fences;
    rails = new Rails(paths.path(PathId.PARKING), () -> mailbox.execute(this::startWatch));
    addNewRails();
  }

  /** Lets transfers use the rails. */
  void publish() {
    rails.setHeld(!fences.areConfirmed());
    paths.setRails(rails);
    all.forEach(this::connect);
  }

  /** The rails that are up, in the order in which a new channel tries them: the quickest first. */
  IntStream railsForChannel() {
    return all.stream()
        .map(it -> it.rail)
        .filter(Rail::isUp)
        .sorted(
            Comparator.comparingInt(Rail::rank)
                .thenComparingLong(
                    it -> it.roundTripNanos() == 0 ? Long.MAX_VALUE : it.roundTripNanos()))
        .mapToInt(it -> it.number);
  }

  void onConnected(PathId path, Way way, String route) {
    addNewRails();
    RailHealth health = healthOf(path);
    if (health == null || health.rail.isUp()) {
      if (path.runsBesideRails()) {
        moveParked();
      }
      return;
    }
    if (health.control != null
        && !way.equals(health.way)
        && (health.way != null || way.isVerbs())) {
      paths.channelPath(PathId.ofControl(health.rail.number)).detach("its rail has moved");
    }
    list(health);
    health.way = way;
    health.rail.setLink(ways.rankOf(way), way.nics());
    LOG.info(
        "Path {} from {} to {} is up, {}",
        health.rail.number,
        services.node().id(),
        paths.node(),
        route.isEmpty() ? way.transport() : route);
    health.route = route;
    health.onUp(now());
    setUp(health, true);
    connectControl(health);
    moveParked();
  }

  /**
   * To be called before the path gets back its lost link, whose transfers then look for a rail.
   *
   * @param blameless whether the loss says nothing against the rail
   */
  void onLost(PathId path, long epoch, String why, boolean blameless) {
    RailHealth health = healthOf(path);
    if (paths.isClosed()) {
      return;
    }
    if (health != null) {
      fences.onLost(path, epoch);
    }
    rails.setHeld(!fences.areConfirmed());
    fences.ask();
    if (health == null) {
      return;
    }
    if (blameless && health.rail.isUp()) {
      setUp(health, false);
      health.reconnecting = true;
      mailbox.execute(() -> connect(health));
    }
    markDown(health, why);
  }

  void onFenced(Wire.Fenced fenced) {
    fences.onFenced(fenced);
    moveParked();
  }

  /** A path has work and no link. Returns false if it is none of the rails'. */
  boolean onWanted(OutboundPath<?> path) {
    if (path.id().equals(PathId.PARKING)) {
      hasParked = true;
      moveParked();
      return true;
    }
    RailHealth health = healthOf(path.id());
    // A rail that is up has got its link since it asked.
    if (health != null && !health.rail.isUp() && !health.reconnecting) {
      path.refuse(new TransportException(Fault.TRANSPORT_ERROR, "its path is down"));
    }
    return health != null;
  }

  /** Returns false if the path is none of the rails'. */
  boolean onUnreachable(PathId path, TransportException why) {
    addNewRails();
    RailHealth health = healthOf(path);
    if (health != null) {
      if (health.reconnecting) {
        health.rail.path.refuse(new TransportException(Fault.TRANSPORT_ERROR, "its path is down"));
      }
      health.onUnreachable(now());
      lastRefusal = why.getMessage();
      if (isUnreachable()) {
        hasParked = false;
        rails
            .parking()
            .refuse(new TransportException(Fault.UNREACHABLE, "no path is left. " + lastRefusal));
      }
    }
    return health != null;
  }

  /** Whether the last try of every rail has failed. */
  boolean isUnreachable() {
    return all.stream().allMatch(it -> it.unreachable && !it.rail.isUp());
  }

  /** Tries all rails at once, if none is up. */
  void connectUnlessUp() {
    if (all.stream().noneMatch(it -> it.rail.isUp())) {
      for (RailHealth health : all) {
        health.unreachable = false;
        connect(health);
      }
    }
  }

  /** Each rail but the main one, and that one too if it is down. */
  List<RdmaConnection> describe() {
    return all.stream()
        .filter(it -> it.listed && (it.rail.number > 0 || !it.rail.isUp()))
        .map(
            it ->
                RdmaInternals.connection(
                    new Connection(
                        paths.node().address(),
                        true,
                        transportOf(it),
                        it.rail.isUp() ? "RTS" : "ERR",
                        ByteString.emptyByteString()),
                    it.rail.number,
                    it.route,
                    it.rail.path.bytes()))
        .toList();
  }

  void onStop() {
    all.stream()
        .filter(it -> it.listed)
        .forEach(it -> (it.rail.isUp() ? meters(it).up() : meters(it).down()).decrement());
  }

  /** A fallback to TCP may show more rails than the NICs have given. */
  private void addNewRails() {
    for (int number = all.size(); number < ways.rails(); number++) {
      var rail =
          new Rail(
              number,
              paths.path(PathId.ofRail(number)),
              services.meters().ofRail(number).transferred());
      all.add(new RailHealth(rail, settings(), now()));
      rails.add(rail);
    }
    all.stream().filter(it -> ways.isExpected(it.rail.number)).forEach(this::list);
  }

  private void list(RailHealth health) {
    if (!health.listed) {
      health.listed = true;
      meters(health).down().increment();
    }
  }

  private String transportOf(RailHealth health) {
    return health.way != null
        ? health.way.transport()
        : ways.ofRail(health.rail.number).stream()
            .map(Way::transport)
            .reduce((_, last) -> last)
            .orElse("");
  }

  private void startWatch() {
    idleChecks = 0;
    all.forEach(RailHealth::forgetChecks);
    check();
  }

  private void check() {
    idleChecks =
        rails.takeUse() || paths.transfers().inside() + paths.messages().inside() > 0
            ? 0
            : idleChecks + 1;
    if (paths.isClosed()) {
      return;
    }
    if (idleChecks > IDLE_CHECKS && rails.tryStopWatch()) {
      return;
    }
    all.forEach(RailHealth::check);
    // A rest must not keep out the only rail that could work, or show that the others are dead.
    boolean noneAnswers = all.stream().noneMatch(it -> it.rail.isUp() && !it.isSilent());
    for (RailHealth health : all) {
      // A rail that has lost only its link may still have channels.
      if ((health.rail.isUp() || health.control != null)
          && health.isSilent()
          && all.stream().anyMatch(it -> !it.equals(health) && it.isWitness())) {
        giveUp(health);
      } else if (health.hasRested(now()) || (noneAnswers && !health.unreachable)) {
        connect(health);
      }
      // Only transfers rest. The control channel may be the last way to ask for a connection.
      connectControl(health);
    }
    // Only the checks ask again, so an idle peer is left alone.
    fences.ask();
    mailbox.after(settings().checkInterval(), this::check);
  }

  private void giveUp(RailHealth health) {
    String why = "the path has fallen silent while another answers";
    health.forgetChecks();
    if (health.rail.isUp()) {
      markDown(health, why);
      health.rail.path.detach(why);
    }
    if (health.control != null) {
      paths.channelPath(PathId.ofControl(health.rail.number)).detach(why);
    }
    ways.ofControl(health.rail.number).forEach(way -> connections.detachChannels(way, why));
  }

  private void markDown(RailHealth health, String why) {
    if (health.rail.isUp()) {
      setUp(health, false);
      meters(health).failures().increment();
      Duration rest = health.onDown(now());
      LOG.warn(
          "Path {} from {} to {} is down, and is left alone for {} ms while another is up: {}",
          health.rail.number,
          services.node().id(),
          paths.node(),
          rest.toMillis(),
          why);
    }
  }

  /** Lets the parked transfers pick a rail again, if one can take them. */
  private void moveParked() {
    boolean fenced = fences.areConfirmed();
    boolean anyUp = all.stream().anyMatch(it -> it.rail.isUp());
    rails.setHeld(!fenced);
    if (hasParked && !anyUp) {
      connectUnlessUp();
    } else if (hasParked && fenced) {
      hasParked = false;
      rails.parking().refuse(new TransportException(Fault.TRANSPORT_ERROR, "a path is up again"));
    }
  }

  private void connect(RailHealth health) {
    if (health.rail.isUp()) {
      connectControl(health);
    } else {
      connections.connect(health.rail.path);
    }
  }

  private void connectControl(RailHealth health) {
    if (health.control != null
        || paths.isClosed()
        || ways.ofControl(health.rail.number).isEmpty()) {
      return;
    }
    ChannelPath path = paths.channelPath(PathId.ofControl(health.rail.number));
    ControlEnd end =
        controls.newEnd(
            health.rail.number,
            path.waker(),
            health.rail::onRoundTrip,
            (_, _) -> mailbox.execute(() -> health.control = null));
    health.control = end;
    end.ping();
    path.add(end);
  }

  private void setUp(RailHealth health, boolean up) {
    health.rail.setUp(up);
    meters(health).up().add(up ? 1 : -1);
    meters(health).down().add(up ? -1 : 1);
  }

  private @Nullable RailHealth healthOf(PathId path) {
    int number = path.stripe();
    return number < all.size() && path.equals(PathId.ofRail(number)) ? all.get(number) : null;
  }

  private ConnectionMeters.OfRail meters(RailHealth health) {
    return services.meters().ofRail(health.rail.number);
  }

  private Settings.Paths settings() {
    return services.node().settings().paths();
  }

  private long now() {
    return services.node().clock().nanoTime();
  }
}
