package dev.remora.internal.endpoint.node;

import dev.remora.RdmaConnection;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Lock;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.BeginBench;
import dev.remora.internal.endpoint.Protocol.BeginCopy;
import dev.remora.internal.endpoint.Protocol.BeginGet;
import dev.remora.internal.endpoint.Protocol.BeginPut;
import dev.remora.internal.endpoint.Protocol.Describe;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Path;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToStore;
import dev.remora.internal.endpoint.Protocol.Usage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Opens the sessions in which bytes move, and is their parent. */
final class Store {
  private static final int MOST_SESSIONS = 1024;

  /** {@code client} is null if a node has asked. */
  private record Prepared(Session.Job job, ActorRef<Reply> replyTo, @Nullable Address client)
      implements ToStore {}

  private record Ended(@Nullable Address client, AtomicReference<@Nullable ActorRef<Reply>> waiting)
      implements ToStore {}

  private final ActorContext<ToStore> context;
  private final Parts parts;

  /** One address for each client's session. A client that is run again may get the same. */
  private final List<Address> clients = new ArrayList<>();

  private int sessions;

  private Store(ActorContext<ToStore> context, Parts parts) {
    this.context = context;
    this.parts = parts;
  }

  static Behavior<ToStore> create(Parts parts) {
    return Behaviors.setup(
        context -> Behaviors.receiveMessage(new Store(context, parts)::onMessage));
  }

  private Behavior<ToStore> onMessage(ToStore message) {
    Registry registry = parts.registry();
    switch (message) {
      case Describe(var replyTo) -> describe(replyTo);
      case BeginPut it ->
          prepare(
              it.replyTo(),
              true,
              registry.stayers().thenApply(nodes -> new PutJob(parts, it, nodes)));
      case BeginGet it ->
          prepare(
              it.replyTo(),
              true,
              registry
                  .hold(it.name(), it.copy())
                  .thenApply(value -> new GetJob(parts.rdma(), value, it.offset())));
      case BeginCopy it ->
          prepare(
              it.replyTo(),
              false,
              CompletableFuture.supplyAsync(() -> new CopyJob(parts, it), Runnable::run));
      case BeginBench(var replyTo) ->
          prepare(replyTo, true, CompletableFuture.completedFuture(new Bench(parts)));
      case Prepared prepared -> onPrepared(prepared);
      case Ended ended -> onEnded(ended);
      default -> {
        return Behaviors.unhandled();
      }
    }
    return Behaviors.same();
  }

  private void describe(ActorRef<Reply> replyTo) {
    int open = sessions;
    boolean verbsLeftOut = Lock.leavesOutVerbs(context.getSystem().settings().config());
    // The client must hear of the buffers, even if the connections cannot be listed.
    Protocol.answer(
        replyTo,
        parts
            .rdma()
            .connections()
            .thenApply(Store::pathsOf)
            .toCompletableFuture()
            .orTimeout(parts.settings().answerTimeout().toMillis() / 2, TimeUnit.MILLISECONDS)
            .exceptionally(_ -> List.of())
            .thenApply(
                paths ->
                    new Usage(
                        parts.registry().buffers(),
                        parts.capacity().used(),
                        parts.capacity().limit(),
                        open,
                        verbsLeftOut,
                        paths)));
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

  private void prepare(
      ActorRef<Reply> replyTo, boolean forClient, CompletableFuture<? extends Session.Job> job) {
    ActorRef<ToStore> self = context.getSelf();
    var _ =
        job.whenComplete(
            (it, thrown) -> {
              if (thrown == null) {
                self.tell(new Prepared(it, replyTo, forClient ? replyTo.path().address() : null));
              } else {
                replyTo.tell(Refused.of(thrown));
              }
            });
  }

  private void onPrepared(Prepared prepared) {
    if (sessions >= MOST_SESSIONS) {
      prepared.job.close();
      prepared.replyTo.tell(
          new Refused(
              Problem.Kind.OTHER,
              "the node serves " + MOST_SESSIONS + " transfers already; try again later"));
      return;
    }
    var ended = new Ended(prepared.client, new AtomicReference<>());
    context.watchWith(
        context.spawnAnonymous(
            Session.create(
                prepared.job,
                parts.settings().silenceTimeout(),
                prepared.replyTo,
                ended.waiting::set)),
        ended);
    sessions++;
    if (prepared.client != null) {
      clients.add(prepared.client);
    }
  }

  /** A client is no member, so nothing else would free its connections. */
  private void onEnded(Ended ended) {
    sessions--;
    clients.remove(ended.client);
    CompletionStage<Done> gone =
        ended.client == null || clients.contains(ended.client)
            ? CompletableFuture.completedFuture(Done.done())
            : parts.rdma().disconnect(ended.client);
    ActorRef<Reply> waiting = ended.waiting.get();
    if (waiting != null) {
      gone.whenComplete((_, _) -> waiting.tell(new Finished()));
    }
  }
}
