package dev.remora.internal.remoting.route;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.manager.Lanes;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.poller.LanePath;
import dev.remora.internal.remoting.lane.Entry;
import dev.remora.internal.remoting.lane.LaneWriter;
import dev.remora.internal.remoting.lane.Leftovers;
import dev.remora.internal.remoting.lane.Outbox;
import dev.remora.internal.remoting.lane.Outgoing;
import dev.remora.internal.remoting.pekko.ArteryFlush;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.Done;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.actor.Props;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Opens one route's lanes, replaces those that break or stall, and uses Artery in between. */
final class RouteActor extends AbstractActor {
  /** How often an unanswered question is asked again. */
  private static final int RETRY_TICKS = Tick.in(Duration.ofSeconds(1));

  /** After this long without an answer over Artery, the messages that wait are dropped. */
  private static final int GIVE_UP_TICKS = Tick.in(Duration.ofMinutes(1));

  private static final int LONGEST_REST_TICKS = Tick.in(Duration.ofMinutes(1));

  /** After so many useless lanes in a row, large messages no longer wait for the next. */
  private static final int TRIES = 3;

  private static final AtomicLong SESSIONS = new AtomicLong();

  private enum State {
    /** Asks whether the peer runs this module. */
    PROBING,
    /** Asks the peer to fence the last lane and to expect the next. */
    OPENING,
    /** Waits for a channel, and for the answer to its greeting. */
    CONNECTING,
    /** Waits until Artery has delivered what it was given. */
    FLUSHING,
    OPEN,
    /** Waits for the poller to give the outbox back. */
    STOPPING,
    /** Has no lane, and opens one when there is a message and its rest is over. */
    RESTING,
    /** Will never have a lane again. */
    FINISHED
  }

  /** A message for this actor. */
  sealed interface Command extends DeadLetterSuppression {}

  /** Completes when the earlier messages have been delivered, or the peer has stopped answering. */
  record Drain(CompletableFuture<Done> reply) implements Command {}

  /** As {@link Drain}, and then moves the route to Artery for good. */
  record Leave(CompletableFuture<Done> reply) implements Command {}

  private record Queued() implements Command {}

  private record Drained() implements Command {}

  private record FlushDue() implements Command {}

  private record Flushed(long number) implements Command {}

  private record Ready(String transport) implements Command {}

  private record Ended(String why, Leftovers leftovers) implements Command {}

  private final RouteServices services;
  private final Route route;
  private final Outbox outbox;
  private final Handover handover;
  private final RouteReport report;
  private final ActorRef peer;
  private final int stallTicks;

  /** Those who wait for this route at shutdown. */
  private final List<CompletableFuture<Done>> draining = new ArrayList<>();

  private final CompletableFuture<Done> finished = new CompletableFuture<>();

  private State state = State.PROBING;

  /** The ticks in this state, or since the peer's last answer on the lane. */
  private int ticks;

  private int restTicks;
  private int failures;
  private long session;
  private @Nullable LaneWriter writer;
  private String transport = "";
  private long answers;
  private int unattachedTicks;

  /** A lane that has ended with messages in doubt. Nothing is sent until the peer has fenced it. */
  private @Nullable Leftovers unfenced;

  private long flushes;

  /** The first flush that began after Artery got its last message, or zero if none is awaited. */
  private long awaitedFlush;

  private int flushTicks;
  private boolean leaving;

  private RouteActor(RouteServices services, Route route) {
    this.services = services;
    this.route = route;
    outbox = route.outbox;
    handover = new Handover(services, outbox);
    Address address = route.contact.address();
    Address self = ((ExtendedActorSystem) getContext().getSystem()).provider().getDefaultAddress();
    report = new RouteReport(services.meters(), self, address);
    peer = services.artery().resolve(address + "/system/" + RemotingActor.NAME);
    stallTicks = Tick.in(services.settings().stallTimeout());
  }

  static Props props(RouteServices services, Route route) {
    return Props.create(RouteActor.class, () -> new RouteActor(services, route))
        .withDispatcher(RemotingActor.DISPATCHER);
  }

  @Override
  public void preStart() {
    takeOutbox();
    ask();
  }

  @Override
  public Receive createReceive() {
    return receiveBuilder().matchAny(this::onMessage).build();
  }

  /** The peer has gone, or this node stops. Later messages find the bypass, or a new route. */
  @Override
  public void postStop() {
    String why =
        route.contact.isCurrent()
            ? "this node has stopped"
            : "its node has stopped, restarted or is quarantined";
    if (writer != null) {
      writer.stop(why);
    }
    do {
      drop(why);
    } while (!outbox.tryStartBypass());
    report.onStop();
    finished.complete(Done.done());
    releaseDraining();
  }

  private void onMessage(Object message) {
    switch (message) {
      case Tick _ -> onTick();
      case Queued _ -> {}
      case ActorIdentity identity when state == State.PROBING -> onIdentity(identity);
      case byte[] bytes when state == State.OPENING -> onAnswer(Handshake.fromBytes(bytes));
      case Ready ready when state == State.CONNECTING -> onReady(ready.transport);
      case FlushDue _ when state == State.FLUSHING -> flushForLane();
      case Flushed(long number) when awaitedFlush != 0 && number >= awaitedFlush -> onFlushed();
      case Ended(String why, Leftovers leftovers) -> onEnded(why, leftovers);
      case Drain(var reply) -> {
        draining.add(reply);
        route.afterEarlierMessages(() -> reply.complete(Done.done()));
      }
      case Leave(var reply) -> {
        draining.add(reply);
        var _ = finished.thenAccept(reply::complete);
        ActorRef self = getSelf();
        route.afterEarlierMessages(() -> self.tell(new Drained(), self));
      }
      case Drained _ -> leaving = true;
      // An answer that has come late, or twice.
      default -> {}
    }
    advance();
  }

  /** Takes the steps that need no further message. */
  private void advance() {
    boolean gone = !route.contact.isCurrent();
    if (writer != null && (gone || leaving)) {
      stopLane(gone ? "the peer has gone" : "this node shuts down");
    } else if (gone) {
      getContext().stop(getSelf());
      return;
    } else if (leaving && unfenced == null && state != State.FINISHED) {
      finish(Level.DEBUG, "this node shuts down");
    }
    boolean hasWork = outbox.holdsAny() || (outbox.isBypassed() && route.used);
    if (state == State.RESTING && ticks >= restTicks && hasWork) {
      open();
    }
    if (mayUseArtery() && awaitedFlush == 0 && !handover.tryAdvance()) {
      awaitFlush();
    }
    if (state == State.FINISHED && outbox.isBypassed()) {
      finished.complete(Done.done());
    }
    route.wantsTicks =
        switch (state) {
          case OPEN, FINISHED -> false;
          case RESTING -> ticks < restTicks;
          case PROBING, OPENING -> ticks < GIVE_UP_TICKS;
          case CONNECTING, FLUSHING, STOPPING -> true;
        };
  }

  private boolean mayUseArtery() {
    return unfenced == null
        && state != State.FLUSHING
        && state != State.OPEN
        && state != State.STOPPING;
  }

  private void onTick() {
    ticks++;
    if (awaitedFlush != 0 && ++flushTicks % RETRY_TICKS == 0) {
      if (state == State.FLUSHING) {
        flush();
      } else {
        // Artery cannot deliver either, and deals with the messages as it always does.
        onFlushed();
      }
    }
    switch (state) {
      case PROBING, OPENING -> onSilence();
      case CONNECTING -> checkConnection();
      case FLUSHING -> {
        if (ticks >= GIVE_UP_TICKS) {
          stopLane("Artery has not flushed");
        }
      }
      case OPEN -> checkStall();
      case STOPPING, RESTING, FINISHED -> {}
    }
  }

  /** The peer has not answered over Artery. */
  private void onSilence() {
    if (ticks > GIVE_UP_TICKS) {
      // The route had gone to sleep, and has a new message.
      ticks = 0;
    }
    if (ticks == GIVE_UP_TICKS) {
      drop("its node has not answered for a minute");
    } else if (ticks % RETRY_TICKS == 0) {
      ask();
    }
    if (ticks >= RETRY_TICKS) {
      releaseDraining();
    }
  }

  private void checkConnection() {
    LaneWriter current = requireNonNull(writer);
    Duration eachTransport = services.lanes().join().node().settings().connectTimeout();
    if (!current.isAttached()) {
      // Each of three transports may take its time.
      if (ticks >= Tick.in(eachTransport.multipliedBy(3))) {
        stopLane("no transport has connected in time");
      }
      unattachedTicks = ticks;
    } else if (ticks - unattachedTicks > stallTicks) {
      stopLane("the peer has not answered on the new lane");
    }
  }

  private void checkStall() {
    LaneWriter current = requireNonNull(writer);
    long seen = current.answers();
    if (seen != answers || !outbox.holdsAny()) {
      answers = seen;
      ticks = 0;
    } else if (ticks >= stallTicks) {
      String why =
          "the peer has not answered on it within remora.remoting.stall-timeout, so it is replaced";
      report.onLaneEnded(Level.WARN, why);
      stopLane(why);
    } else {
      current.ping();
    }
  }

  private void ask() {
    if (state == State.PROBING) {
      peer.tell(new Identify(RemotingActor.NAME), getSelf());
    } else {
      long uid = ((ExtendedActorSystem) getContext().getSystem()).uid();
      peer.tell(new Handshake.Open(uid, session).toBytes(), getSelf());
    }
  }

  private void onIdentity(ActorIdentity identity) {
    if (identity.getActorRef().isPresent()) {
      open();
    } else {
      finish(Level.INFO, "that node does not run remora-remoting");
    }
  }

  private void open() {
    enter(State.OPENING);
    route.used = false;
    session = SESSIONS.incrementAndGet();
    ask();
  }

  private void onAnswer(Handshake answer) {
    if (!(answer instanceof Handshake.Opened opened)) {
      finish(Level.WARN, "that node runs another version of remora-remoting; run the same on both");
    } else if (opened.session() == session) {
      Leftovers fenced = unfenced;
      if (fenced != null) {
        settle(fenced, opened);
      }
      if (!opened.accepted() || leaving) {
        finish(Level.DEBUG, "one of the two shuts down");
      } else if (fenced != null && failures >= TRIES) {
        useArtery(Level.WARN, "its lanes keep failing before they deliver a message");
        rest(backoffTicks());
      } else {
        connect(opened);
      }
    }
  }

  /** Puts back the messages that the fenced lane has not delivered. */
  private void settle(Leftovers lane, Handshake.Opened opened) {
    List<Outgoing> uncertain = lane.uncertain();
    // Without the peer's count, a message that is sent again could arrive twice.
    int delivered =
        opened.previous() == lane.session()
            ? Math.clamp(opened.delivered() - lane.acknowledged(), 0, uncertain.size())
            : uncertain.size();
    uncertain.subList(0, delivered).forEach(outbox::release);
    List<Entry> again = new ArrayList<>(uncertain.subList(delivered, uncertain.size()));
    again.addAll(lane.unwritten());
    outbox.putBack(again);
    unfenced = null;
    if (delivered > 0) {
      failures = 0;
    }
  }

  private void connect(Handshake.Opened opened) {
    Lanes lanes = services.lanes().getNow(null);
    if (lanes == null) {
      rest(1);
      return;
    }
    try {
      LanePath path = lanes.to(new NodeId(route.contact.address(), opened.uid()));
      writer =
          new LaneWriter(
              session,
              opened.maxBytes(),
              outbox,
              services.sending().get(),
              new Events(getSelf()),
              path.waker());
      enter(State.CONNECTING);
      answers = 0;
      unattachedTicks = 0;
      path.add(writer);
    } catch (TransportException closing) {
      onFailure(closing.getMessage());
    }
  }

  private void onReady(String over) {
    transport = over;
    enter(State.FLUSHING);
    awaitedFlush = 0;
    handover.giveBack();
    flushForLane();
  }

  private void flushForLane() {
    if (outbox.tryEndBypass()) {
      awaitFlush();
    } else {
      getSelf().tell(new FlushDue(), getSelf());
    }
  }

  private void awaitFlush() {
    flushTicks = 0;
    flush();
    awaitedFlush = flushes;
  }

  private void flush() {
    getContext()
        .actorOf(
            ArteryFlush.props(route.contact, new Flushed(++flushes))
                .withDispatcher(RemotingActor.DISPATCHER));
  }

  private void onFlushed() {
    awaitedFlush = 0;
    handover.onFlushed();
    if (state == State.FLUSHING) {
      enter(State.OPEN);
      report.onLane(transport);
      requireNonNull(writer).open();
    }
  }

  private void stopLane(String why) {
    if (state != State.STOPPING) {
      enter(State.STOPPING);
      requireNonNull(writer).stop(why);
    }
  }

  private void onEnded(String why, Leftovers leftovers) {
    boolean wasOpen = requireNonNull(writer).isOpen();
    writer = null;
    report.onLaneEnded(Level.DEBUG, why);
    if (!wasOpen) {
      onFailure(why);
      return;
    }
    takeOutbox();
    boolean useless = leftovers.acknowledged() == 0;
    if (!leftovers.uncertain().isEmpty()) {
      failures = useless ? failures + 1 : 0;
      unfenced = leftovers;
      open();
      return;
    }
    outbox.putBack(leftovers.unwritten());
    if (useless && !leftovers.unwritten().isEmpty()) {
      onFailure(why);
    } else {
      failures = 0;
      rest(0);
    }
  }

  /** A lane has ended without having delivered anything. */
  private void onFailure(String why) {
    if (++failures >= TRIES) {
      useArtery(leaving ? Level.DEBUG : Level.WARN, why);
    }
    rest(backoffTicks());
  }

  private int backoffTicks() {
    return Math.min(1 << Math.min(failures, 16), LONGEST_REST_TICKS);
  }

  private void rest(int forTicks) {
    enter(State.RESTING);
    restTicks = forTicks;
  }

  private void finish(Level level, String why) {
    enter(State.FINISHED);
    useArtery(level, why);
  }

  private void useArtery(Level level, String why) {
    report.onArtery(level, why);
    handover.passAll();
  }

  /** Messages in doubt are not reported, because they may have arrived. */
  private void drop(String why) {
    Leftovers lane = unfenced;
    if (lane != null) {
      lane.uncertain().forEach(outbox::release);
      outbox.putBack(lane.unwritten());
      unfenced = new Leftovers(lane.session(), lane.acknowledged(), List.of(), List.of());
    }
    handover.dropAll(why);
  }

  private void takeOutbox() {
    ActorRef self = getSelf();
    outbox.setWake(() -> self.tell(new Queued(), self));
  }

  private void releaseDraining() {
    draining.forEach(reply -> reply.complete(Done.done()));
    draining.clear();
  }

  private void enter(State next) {
    state = next;
    ticks = 0;
  }

  /** Brings the poller's calls into the actor. */
  private record Events(ActorRef route) implements LaneWriter.Listener {
    @Override
    public void onReady(String transport) {
      route.tell(new Ready(transport), route);
    }

    @Override
    public void onEnded(String why, Leftovers leftovers) {
      route.tell(new Ended(why, leftovers), route);
    }
  }
}
