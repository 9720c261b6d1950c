package dev.remora.internal.remoting.route;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.remoting.codec.Receiving;
import dev.remora.internal.runtime.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.OneForOneStrategy;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.SupervisorStrategy;
import org.apache.pekko.actor.Terminated;
import org.apache.pekko.japi.pf.DeciderBuilder;

/**
 * The parent of a node's route actors, and the address at which peers ask for lanes. A peer knows
 * that the node runs this module by finding this actor.
 */
public final class RemotingActor extends AbstractActorWithTimers {
  static final String NAME = "remora-remoting";

  /** The application cannot starve it, and Remora may not have started yet. */
  static final String DISPATCHER = "pekko.actor.internal-dispatcher";

  private record Start(Route route) implements DeadLetterSuppression {}

  private record Drain(boolean leave, CompletableFuture<Done> reply)
      implements DeadLetterSuppression {}

  /** The started actor, and what it shares with other threads. */
  public record Started(ActorRef actor, Routes routes, Sessions sessions) {
    /**
     * Completes when the messages so far have been delivered, as far as their nodes answer.
     *
     * @param leave whether all later messages go over Artery
     */
    public CompletableFuture<Done> drain(boolean leave) {
      var reply = new CompletableFuture<Done>();
      actor.tell(new Drain(leave, reply), actor);
      return reply;
    }
  }

  private final RouteServices services;
  private final Routes routes;
  private final Sessions sessions;
  private final Map<ActorRef, Route> children = new HashMap<>();
  private boolean left;

  private RemotingActor(RouteServices services, Routes routes, Sessions sessions) {
    this.services = services;
    this.routes = routes;
    this.sessions = sessions;
  }

  public static Started start(
      ExtendedActorSystem system, RouteServices services, Supplier<Receiving.Shared> receiving) {
    var self = new AtomicReference<ActorRef>();
    var routes =
        new Routes(
            services,
            route -> requireNonNull(self.get()).tell(new Start(route), ActorRef.noSender()));
    var sessions = new Sessions(services.artery(), receiving);
    Props props =
        Props.create(RemotingActor.class, () -> new RemotingActor(services, routes, sessions));
    ActorRef actor = system.systemActorOf(props.withDispatcher(DISPATCHER), NAME);
    self.set(actor);
    return new Started(actor, routes, sessions);
  }

  @Override
  public void preStart() {
    getTimers().startTimerWithFixedDelay(Tick.NOW, Tick.NOW, Tick.INTERVAL);
  }

  /** A route that has crashed drops its messages, and the next message makes a new one. */
  @Override
  public SupervisorStrategy supervisorStrategy() {
    return new OneForOneStrategy(DeciderBuilder.matchAny(_ -> SupervisorStrategy.stop()).build());
  }

  /** A route whose actor never started would queue messages for ever. */
  @Override
  public void postStop() {
    for (Route route : routes.close()) {
      new Handover(services, route.outbox).close("this node has stopped");
    }
  }

  @Override
  public Receive createReceive() {
    return receiveBuilder()
        .match(Tick.class, _ -> onTick())
        .match(Start.class, start -> onStart(start.route))
        .match(byte[].class, this::onHandshake)
        .match(Drain.class, this::onDrain)
        .match(Terminated.class, it -> routes.remove(requireNonNull(children.remove(it.actor()))))
        .build();
  }

  private void onStart(Route route) {
    ActorRef child = getContext().watch(getContext().actorOf(RouteActor.props(services, route)));
    children.put(child, route);
    if (left) {
      child.tell(new RouteActor.Drain(true, new CompletableFuture<>()), getSelf());
    }
  }

  /** An idle route gets no tick, so that an idle node's cost does not grow with its peers. */
  private void onTick() {
    children.forEach(
        (child, route) -> {
          boolean used = route.outbox.takeUse();
          if (used) {
            route.used = true;
            route.contact.touch();
          }
          if (!route.isAlive() || used || route.wantsTicks || route.outbox.holdsAny()) {
            child.tell(Tick.NOW, getSelf());
          }
        });
    sessions.sweep();
  }

  /** Until Remora has started, a peer gets no answer and asks again. */
  private void onHandshake(byte[] bytes) {
    if (!(Handshake.fromBytes(bytes) instanceof Handshake.Open open)) {
      getSender().tell(new Handshake.Incompatible().toBytes(), ActorRef.noSender());
    } else if (services.lanes().isDone()) {
      sessions.onOpen(open, getSender(), getSelf());
    }
  }

  private void onDrain(Drain drain) {
    if (drain.leave) {
      left = true;
      sessions.close();
      routes.close();
    }
    List<CompletableFuture<Done>> parts = new ArrayList<>();
    for (ActorRef child : children.keySet()) {
      var part = new CompletableFuture<Done>();
      child.tell(new RouteActor.Drain(drain.leave, part), getSelf());
      parts.add(part);
    }
    Stages.answer(drain.reply, () -> Stages.all(parts));
  }
}
