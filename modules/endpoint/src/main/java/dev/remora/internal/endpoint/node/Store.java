package dev.remora.internal.endpoint.node;

import dev.remora.RdmaConnection;
import dev.remora.RegionOptions;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.BeginBench;
import dev.remora.internal.endpoint.Protocol.BeginGet;
import dev.remora.internal.endpoint.Protocol.BeginPut;
import dev.remora.internal.endpoint.Protocol.Describe;
import dev.remora.internal.endpoint.Protocol.Drop;
import dev.remora.internal.endpoint.Protocol.Dropped;
import dev.remora.internal.endpoint.Protocol.Find;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.Protocol.Page;
import dev.remora.internal.endpoint.Protocol.Path;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Remove;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToStore;
import dev.remora.internal.endpoint.Protocol.Usage;
import dev.remora.internal.endpoint.Protocol.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.receptionist.Receptionist;
import org.apache.pekko.actor.typed.receptionist.ServiceKey;
import org.jspecify.annotations.Nullable;

/**
 * Owns a node's {@link Shelf}, and is the parent of its clients' sessions.
 *
 * <p>A value gets its name only when all of it is here, and never changes afterwards. So a reader
 * sees the old value or the new one.
 */
final class Store {
  static final ServiceKey<ToStore> KEY = ServiceKey.create(ToStore.class, "remora-store");
  private static final int MOST_SESSIONS = 1024;

  /** From a put's session, with a hold on the value. */
  record Keep(BeginPut put, Value value, ActorRef<Reply> replyTo) implements ToStore {}

  private record Ended(Address client, AtomicReference<@Nullable ActorRef<Reply>> waiting)
      implements ToStore {}

  private final ActorContext<ToStore> context;
  private final Parts parts;
  private final Shelf shelf;
  private final ActorRef<Sweeper.Command> sweeper;

  /** One address for each session. A client that is run again may get the same. */
  private final List<Address> clients = new ArrayList<>();

  private Store(ActorContext<ToStore> context, Parts parts) {
    this.context = context;
    this.parts = parts;
    shelf = parts.shelf();
    sweeper = context.spawn(Sweeper.create(parts.roster(), context.getSelf()), "sweeper");
    context.getSystem().receptionist().tell(Receptionist.register(KEY, context.getSelf()));
  }

  static Behavior<ToStore> create(Parts parts) {
    return Behaviors.setup(
        context -> Behaviors.receiveMessage(new Store(context, parts)::onMessage));
  }

  private Behavior<ToStore> onMessage(ToStore message) {
    switch (message) {
      case Find(String name, var replyTo) ->
          answer(replyTo, () -> new Listed(shelf.find(name).stream().toList(), false));
      case Page(String after, var replyTo) -> answer(replyTo, () -> shelf.pageAfter(after));
      case Describe(var replyTo) -> describe(replyTo);
      case Remove(String name, Version upTo, var replyTo) ->
          answer(replyTo, () -> remove(name, upTo));
      case Drop drop -> onDrop(drop);
      case BeginPut put -> begin(put.replyTo(), () -> receive(put));
      case BeginGet(String name, var replyTo) ->
          begin(replyTo, () -> Transfer.ofGet(parts.rdma(), shelf.hold(name)));
      case BeginBench(var replyTo) -> begin(replyTo, () -> new Bench(parts));
      case Keep(BeginPut put, Value value, var replyTo) -> {
        sweeper.tell(new Sweeper.Sweep(put.name(), shelf.keep(put.name(), value, put.after())));
        replyTo.tell(new Finished());
      }
      case Ended ended -> onEnded(ended);
      default -> {
        return Behaviors.unhandled();
      }
    }
    return Behaviors.same();
  }

  private void describe(ActorRef<Reply> replyTo) {
    int buffers = shelf.count();
    long used = parts.capacity().used();
    int sessions = clients.size();
    // The client must hear of the buffers, even if the connections cannot be listed.
    var _ =
        parts
            .rdma()
            .connections()
            .thenApply(Store::pathsOf)
            .toCompletableFuture()
            .orTimeout(parts.settings().answerTimeout().toMillis() / 2, TimeUnit.MILLISECONDS)
            .whenComplete(
                (paths, _) ->
                    replyTo.tell(
                        new Usage(buffers, used, parts.capacity().limit(), sessions, paths)));
  }

  private static List<Path> pathsOf(List<RdmaConnection> connections) {
    return connections.stream()
        .filter(RdmaConnection::isOutbound)
        .map(
            it ->
                new Path(
                    HostPort.of(it.peer()).toString(),
                    it.path(),
                    it.transport(),
                    it.state(),
                    it.bytes(),
                    it.route()))
        .sorted(Comparator.comparing(Path::peer).thenComparingInt(Path::number))
        .toList();
  }

  private Reply remove(String name, Version upTo) {
    shelf.drop(name, upTo);
    sweeper.tell(new Sweeper.Sweep(name, upTo));
    return new Finished();
  }

  private void onDrop(Drop drop) {
    shelf.drop(drop.name(), drop.upTo());
    // Of two puts at once, the older may have been named after the newer one's sweep.
    shelf
        .find(drop.name())
        .ifPresent(newer -> sweeper.tell(new Sweeper.Sweep(newer.name(), newer.version())));
    drop.replyTo().tell(new Dropped(drop.name(), drop.upTo(), context.getSelf()));
  }

  private Session.Job receive(BeginPut put) {
    Names.checked(put.name());
    var value =
        new Value(parts.capacity().allocate(put.size(), RegionOptions.defaults()), put.size());
    ActorRef<ToStore> self = context.getSelf();
    return Transfer.ofPut(
        parts.rdma(), value, replyTo -> self.tell(new Keep(put, value.hold(), replyTo)));
  }

  private void begin(ActorRef<Reply> replyTo, Supplier<Session.Job> job) {
    try {
      if (clients.size() >= MOST_SESSIONS) {
        throw new Problem(
            Problem.Kind.OTHER,
            "the node serves " + MOST_SESSIONS + " transfers already; try again later");
      }
      var ended = new Ended(replyTo.path().address(), new AtomicReference<>());
      context.watchWith(
          context.spawnAnonymous(
              Session.create(
                  job.get(), parts.settings().silenceTimeout(), replyTo, ended.waiting::set)),
          ended);
      clients.add(ended.client);
    } catch (RuntimeException e) {
      replyTo.tell(Refused.of(e));
    }
  }

  /** A client is no member, so nothing else would free its connections. */
  private void onEnded(Ended ended) {
    clients.remove(ended.client);
    CompletionStage<Done> gone =
        clients.contains(ended.client)
            ? CompletableFuture.completedFuture(Done.done())
            : parts.rdma().disconnect(ended.client);
    ActorRef<Reply> waiting = ended.waiting.get();
    if (waiting != null) {
      gone.whenComplete((_, _) -> waiting.tell(new Finished()));
    }
  }

  /** A bad request must not stop the actor that has every buffer. */
  private static void answer(ActorRef<Reply> replyTo, Supplier<Reply> reply) {
    try {
      replyTo.tell(reply.get());
    } catch (RuntimeException e) {
      replyTo.tell(Refused.of(e));
    }
  }
}
