package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Find;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.Protocol.Page;
import dev.remora.internal.endpoint.Protocol.Recover;
import dev.remora.internal.endpoint.Protocol.Recovered;
import dev.remora.internal.endpoint.Protocol.Remove;
import dev.remora.internal.endpoint.Protocol.Replaced;
import dev.remora.internal.endpoint.Protocol.Replicate;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.replica.Command;
import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.PeerMessage;
import dev.remora.internal.endpoint.replica.Replica;
import dev.remora.internal.endpoint.replica.Surroundings;
import dev.remora.internal.endpoint.replica.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Subscribe;

/** Runs a node's {@link Replica}, and what follows from it: the shelf, repairs and removals. */
final class RegistryActor implements Surroundings {
  private record Task(Runnable action) {}

  private enum Tick {
    NOW
  }

  private final ActorContext<Object> context;
  private final NodeKey self;
  private final Roster roster;
  private final Replica replica;
  private final Shelf shelf;
  private final Registry registry;
  private final Repairs repairs;
  private final Downing downing;
  private final Departure departure;
  private final Lifelines lifelines;
  private final Map<NodeKey, ActorRef<Object>> peers = new HashMap<>();

  private RegistryActor(
      ActorContext<Object> context, EndpointSettings settings, CompletableFuture<Parts> made) {
    this.context = context;
    ActorSystem<?> system = context.getSystem();
    ActorRef<Object> actor = context.getSelf();
    Executor inside = action -> actor.tell(new Task(action));
    Cluster cluster = Cluster.get(system);
    roster = new Roster(cluster);
    self = roster.self();
    replica = new Replica(this, settings.answerTimeout(), settings.clusterTimeout());
    shelf = new Shelf(self);
    registry = new Registry(self, replica, shelf, inside);
    Parts parts = Parts.of(system, settings, roster, registry);
    repairs = new Repairs(parts, replica, shelf, inside);
    downing = new Downing(system, replica, settings.downAfter());
    lifelines =
        new Lifelines(settings.answerTimeout(), dead -> inside.execute(() -> replica.onDead(dead)));
    cluster.subscriptions().tell(Subscribe.create(actor.narrow(), ClusterEvent.MemberEvent.class));
    departure = new Departure(parts, replica, repairs, shelf, inside);
    CoordinatedShutdown.get(system)
        .addTask(
            CoordinatedShutdown.PhaseServiceRequestsDone(), "remora-hand-over", departure::start);
    made.complete(parts);
  }

  /** {@code made} gets what the rest of the node needs. */
  static Behavior<Object> create(EndpointSettings settings, CompletableFuture<Parts> made) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(
                timers -> {
                  timers.startTimerWithFixedDelay(Tick.NOW, Replica.TICK);
                  RegistryActor actor;
                  try {
                    actor = new RegistryActor(context, settings, made);
                  } catch (RuntimeException e) {
                    made.completeExceptionally(e);
                    throw e;
                  }
                  return Behaviors.receive(Object.class)
                      .onAnyMessage(actor::onMessage)
                      .onSignal(
                          PostStop.class,
                          _ -> {
                            actor.lifelines.keepOnly(Set.of());
                            actor.departure.abandon();
                            return Behaviors.same();
                          })
                      .build();
                }));
  }

  private Behavior<Object> onMessage(Object message) {
    switch (message) {
      case Task(Runnable action) -> action.run();
      case Tick _ -> onTick();
      case Replicate it when it.to().equals(self) -> replica.onMessage(it.from(), it.message());
      case Replicate it -> actorOn(it.from()).tell(new Replaced(it.to()));
      case Replaced(NodeKey node) -> replica.onDead(node);
      case ClusterEvent.MemberEvent event -> onMemberEvent(event);
      case Find(String name, var replyTo) -> answer(replyTo, new Command.Find(name));
      case Page(String after, var replyTo) -> answer(replyTo, new Command.Page(after));
      case Remove(String name, var replyTo) -> answer(replyTo, new Command.Remove(name));
      case Recover(var replyTo) ->
          Protocol.answer(
              replyTo,
              registry
                  .recover()
                  .thenApply(
                      it -> new Recovered(it.stream().map(NodeKey::address).sorted().toList())));
      default -> {
        return Behaviors.unhandled();
      }
    }
    return Behaviors.same();
  }

  private void answer(ActorRef<Reply> replyTo, Command command) {
    Protocol.answer(
        replyTo, registry.submit(command).thenApply(it -> new Listed(it.entries(), it.more())));
  }

  private void onMemberEvent(ClusterEvent.MemberEvent event) {
    // A node that stops is told that all members have been removed.
    if (event instanceof ClusterEvent.MemberRemoved && roster.isMember()) {
      replica.onRemoved(Roster.keyOf(event.member()));
    }
    replica.onMembers();
    watch();
  }

  private void onTick() {
    replica.tick();
    watch();
    repairs.tick();
    downing.tick();
  }

  private void watch() {
    Set<NodeKey> watched = replica.watched();
    peers.keySet().retainAll(watched);
    roster.update(replica);
    watched.removeIf(replica::isDead);
    lifelines.keepOnly(watched);
  }

  private ActorRef<Object> actorOn(NodeKey node) {
    return node.equals(self)
        ? context.getSelf()
        : peers.computeIfAbsent(
            node,
            _ -> HostPort.parse(node.address()).actor(context.getSystem(), Protocol.REGISTRY));
  }

  @Override
  public NodeKey self() {
    return self;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long randomLong() {
    return ThreadLocalRandom.current().nextLong();
  }

  @Override
  public void send(NodeKey to, PeerMessage message) {
    actorOn(to).tell(new Replicate(self, to, message));
  }

  @Override
  public Set<NodeKey> members() {
    return roster.others();
  }

  @Override
  public boolean isOldest() {
    return roster.isOldest();
  }

  @Override
  public void onExpelled() {
    downing.downSelf();
  }

  @Override
  public void onCommitted(Table table) {
    Optional<Set<String>> changed = table.takeChanged();
    shelf.onCommitted(table, changed.orElseGet(shelf::names));
    repairs.lookAt(changed.orElseGet(shelf::names));
  }
}
