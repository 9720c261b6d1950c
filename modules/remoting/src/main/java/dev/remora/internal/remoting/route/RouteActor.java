package dev.remora.internal.remoting.route;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.internal.manager.Lanes;
import dev.remora.internal.remoting.lane.Leftovers;
import dev.remora.internal.remoting.lane.Outbox;
import dev.remora.internal.remoting.pekko.Contact;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.Done;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.actor.Props;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Opens one route's lanes, replaces those that break or stall, and uses Artery in between. */
final class RouteActor extends AbstractActor {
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
    /** Will never have a lane to this incarnation. */
    FINISHED
  }

  /**
   * Completes when the earlier messages have been delivered, or the peer has stopped answering.
   *
   * @param leave whether the route then moves to Artery for good
   */
  record Drain(boolean leave, CompletableFuture<Done> reply) implements DeadLetterSuppression {}

  private enum Own implements DeadLetterSuppression {
    QUEUED,
    DRAINED,
    FLUSH_DUE
  }

  private final RouteServices services;
  private final Route route;
  private final Outbox outbox;
  private final Handover handover;
  private final Flushes flushes;
  private final RouteReport report;
  private final ActorRef self = getSelf();
  private final ExtendedActorSystem system = (ExtendedActorSystem) getContext().getSystem();
  private final ActorRef peer;

  /** Those who wait for this route at shutdown. */
  private final List<CompletableFuture<Done>> draining = new ArrayList<>();

  /** The incarnation that the state is about. */
  private Contact contact;

  private State state = State.PROBING;

  /** The ticks in this state. */
  private int ticks;

  private int restTicks;
  private int failures;
  private long session;
  private @Nullable CurrentLane lane;
  private String transport = "";

  /** A lane that has ended with messages in doubt. Nothing is sent until the peer has fenced it. */
  private @Nullable Leftovers unfenced;

  private boolean leaving;

  private RouteActor(RouteServices services, Route route) {
    this.services = services;
    this.route = route;
    contact = route.contact;
    outbox = route.outbox;
    handover = new Handover(services, outbox);
    flushes = new Flushes(getContext(), contact);
    report =
        new RouteReport(
            services.meters(), system.provider().getDefaultAddress(), contact.address());
    peer = services.artery().resolve(contact.address() + "/system/" + RemotingActor.NAME);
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
        route.isAlive() ? "this node has stopped" : "its node has stopped or is quarantined";
    route.retire();
    abandonUnfenced(Long.MAX_VALUE);
    if (lane == null) {
      handover.close(why);
    } else {
      lane.writer.stop(why);
      var _ =
          lane.ended.thenAccept(
              leftovers -> {
                report.onInDoubt(leftovers.abandon(outbox, Long.MAX_VALUE));
                handover.close(why);
              });
    }
    report.onStop();
    releaseDraining();
  }

  private void onMessage(Object message) {
    followPeer();
    switch (message) {
      case Tick _ -> onTick();
      case ActorIdentity identity when state == State.PROBING -> onIdentity(identity);
      case byte[] bytes when state == State.OPENING -> onAnswer(Handshake.fromBytes(bytes));
      case CurrentLane.Ready(String over) when state == State.CONNECTING -> onReady(over);
      case CurrentLane.Ended(String why, Leftovers leftovers) -> onEnded(why, leftovers);
      case Flushes.Flushed flushed when flushes.isEndedBy(flushed) -> onFlushed();
      case Drain drain -> onDrain(drain);
      case Own own when own == Own.FLUSH_DUE && state == State.FLUSHING -> flushForLane();
      case Own.DRAINED -> leaving = true;
      // A new message in the outbox, or an answer that has come late or twice.
      default -> {}
    }
    followPeer();
    if (lane == null && !route.isAlive()) {
      getContext().stop(self);
    } else {
      advance();
    }
  }

  /** Ends the lane to a peer that has gone, and starts anew with one that has restarted. */
  private void followPeer() {
    boolean alive = route.isAlive();
    Contact now = route.contact;
    if (alive && now.equals(contact)) {
      return;
    }
    if (lane != null) {
      stopLane("the peer has gone");
    } else if (alive) {
      contact = now;
      abandonUnfenced(route.lastBeforeRestart);
      handover.giveBack();
      failures = 0;
      enter(State.PROBING);
      ask();
    }
  }

  /** Takes the steps that need no further message. */
  private void advance() {
    if (leaving && lane != null) {
      stopLane("this node shuts down");
    } else if (leaving && unfenced == null && state != State.FINISHED) {
      finish(Level.DEBUG, "this node shuts down");
    }
    boolean hasWork = outbox.holdsAny() || (outbox.isBypassed() && route.used);
    if (state == State.RESTING && ticks >= restTicks && hasWork) {
      open();
    }
    if (mayUseArtery() && !flushes.isAwaited() && !handover.tryAdvance()) {
      flushes.await();
    }
    if (leaving && outbox.isBypassed()) {
      releaseDraining();
    }
    route.wantsTicks =
        flushes.isAwaited()
            || switch (state) {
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
    if (flushes.checkOverdue()) {
      if (state == State.FLUSHING) {
        flushes.repeat();
      } else {
        // Artery cannot deliver either, and deals with the messages as it always does.
        onFlushed();
      }
    }
    switch (state) {
      case PROBING, OPENING -> onSilence();
      case CONNECTING ->
          Optional.ofNullable(requireNonNull(lane).checkConnection()).ifPresent(this::stopLane);
      case FLUSHING -> {
        if (ticks >= Tick.in(services.settings().stallTimeout())) {
          stopLane("Artery has not delivered its earlier messages");
        }
      }
      case OPEN -> {
        if (requireNonNull(lane).checkStall(outbox.holdsAny())) {
          String why =
              "the peer has not answered on it within remora.remoting.stall-timeout, so it is"
                  + " replaced";
          report.onLaneEnded(Level.WARN, why);
          stopLane(why);
        }
      }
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
      Leftovers last = unfenced;
      abandonUnfenced(Long.MAX_VALUE);
      // The old lane may still deliver, so later messages must wait for its fence too.
      unfenced = last == null ? null : new Leftovers(last.session(), 0, List.of(), List.of());
      handover.dropAll("its node has not answered for a minute");
    } else if (ticks % Tick.RETRY == 0) {
      ask();
    }
    if (ticks >= Tick.RETRY) {
      releaseDraining();
    }
  }

  private void onDrain(Drain drain) {
    draining.add(drain.reply);
    route.afterEarlierMessages(
        drain.leave ? () -> self.tell(Own.DRAINED, self) : () -> drain.reply.complete(Done.done()));
  }

  private void ask() {
    peer.tell(
        state == State.PROBING
            ? new Identify(RemotingActor.NAME)
            : new Handshake.Open(system.uid(), session).toBytes(),
        self);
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
      return;
    }
    if (opened.session() != session) {
      return;
    }
    Leftovers fenced = unfenced;
    if (fenced != null && opened.previous() == fenced.session()) {
      fenced.settle(outbox, opened.delivered());
      unfenced = null;
      failures = opened.delivered() > 0 ? 0 : failures;
    }
    abandonUnfenced(Long.MAX_VALUE);
    if (!opened.accepted() || leaving) {
      finish(Level.DEBUG, "one of the two shuts down");
    } else if (fenced != null && failures >= TRIES) {
      onFailure("its lanes keep failing before they deliver a message");
    } else {
      connect(opened);
    }
  }

  private void connect(Handshake.Opened opened) {
    Lanes lanes = services.lanes().getNow(null);
    if (lanes == null) {
      // Remora has not started yet.
      rest(1);
      return;
    }
    try {
      lane = new CurrentLane(services, lanes, Rdma.get(system), route, opened, self);
      enter(State.CONNECTING);
    } catch (TransportException closing) {
      onFailure(closing.getMessage());
    }
  }

  private void onReady(String over) {
    transport = over;
    enter(State.FLUSHING);
    flushes.stopWaiting();
    handover.giveBack();
    flushForLane();
  }

  private void flushForLane() {
    if (outbox.tryEndBypass()) {
      flushes.await();
    } else {
      self.tell(Own.FLUSH_DUE, self);
    }
  }

  private void onFlushed() {
    flushes.stopWaiting();
    handover.onFlushed();
    if (state == State.FLUSHING) {
      enter(State.OPEN);
      report.onLane(transport);
      requireNonNull(lane).writer.open();
    }
  }

  private void stopLane(String why) {
    if (state != State.STOPPING) {
      enter(State.STOPPING);
      requireNonNull(lane).writer.stop(why);
    }
  }

  private void onEnded(String why, Leftovers leftovers) {
    boolean wasOpen = requireNonNull(lane).writer.isOpen();
    lane = null;
    report.onLaneEnded(Level.DEBUG, why);
    takeOutbox();
    boolean useless = leftovers.acknowledged() == 0;
    if (!leftovers.uncertain().isEmpty()) {
      failures = useless ? failures + 1 : 0;
      unfenced = leftovers;
      open();
      return;
    }
    outbox.putBack(leftovers.unwritten());
    if (useless && (!wasOpen || !leftovers.unwritten().isEmpty())) {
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
    rest(Math.min(1 << Math.min(failures, 16), LONGEST_REST_TICKS));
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

  private void abandonUnfenced(long lastInDoubt) {
    if (unfenced != null) {
      report.onInDoubt(unfenced.abandon(outbox, lastInDoubt));
      unfenced = null;
    }
  }

  private void takeOutbox() {
    outbox.setWake(() -> self.tell(Own.QUEUED, self));
  }

  private void releaseDraining() {
    draining.forEach(reply -> reply.complete(Done.done()));
    draining.clear();
  }

  private void enter(State next) {
    state = next;
    ticks = 0;
  }
}
