package dev.remora.examples;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.japi.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for your cluster: several nodes in one JVM, which talk over remoting on loopback.
 * Nothing in here is needed to use Remora.
 */
final class Nodes implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Config CONFIG =
      ConfigFactory.parseString(
          """
          pekko.actor.provider = cluster
          pekko.actor.serialization-bindings."dev.remora.examples.CborSerializable" = jackson-cbor
          pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
          pekko.cluster {
            jmx.enabled = off
            # So that a cluster forms, shares its data and ends quickly.
            gossip-interval = 100ms
            leader-actions-interval = 100ms
            periodic-tasks-initial-delay = 100ms
            distributed-data { gossip-interval = 100ms, notify-subscribers-interval = 50ms }
          }
          """);

  private final List<ActorSystem<Spawn<?>>> systems = new ArrayList<>();
  private final CompletableFuture<Void> crash = new CompletableFuture<>();

  private record Spawn<T>(Behavior<T> behavior, CompletableFuture<ActorRef<T>> spawned) {
    void in(ActorContext<?> context) {
      ActorRef<T> child = context.spawnAnonymous(behavior);
      context.watch(child);
      spawned.complete(child);
    }
  }

  Nodes(int count) {
    for (int i = 0; i < count; i++) {
      systems.add(ActorSystem.create(guardian(), "example", CONFIG));
    }
  }

  private Behavior<Spawn<?>> guardian() {
    return Behaviors.receive(
        (context, spawn) -> {
          spawn.in(context);
          return Behaviors.same();
        },
        (_, signal) -> {
          if (signal instanceof ChildFailed failed) {
            crash.completeExceptionally(failed.getCause());
          }
          return Behaviors.same();
        });
  }

  /** Remora needs no membership, but Distributed Data does. */
  void formCluster() {
    systems.forEach(
        it -> Cluster.get(it).manager().tell(Join.create(systems.getFirst().address())));
  }

  ActorSystem<?> system(int node) {
    return systems.get(node);
  }

  Rdma rdma(int node) {
    return Rdma.get(systems.get(node));
  }

  <T> ActorRef<T> spawn(int node, Behavior<T> behavior) {
    var spawned = new CompletableFuture<ActorRef<T>>();
    systems.get(node).tell(new Spawn<>(behavior, spawned));
    return await(spawned);
  }

  /** Spawns an actor, and gives the reference to it that another node would get by mail. */
  <T> ActorRef<T> spawnFor(int user, int node, Behavior<T> behavior) {
    String path =
        ActorRefResolver.get(systems.get(node)).toSerializationFormat(spawn(node, behavior));
    return ActorRefResolver.get(systems.get(user)).resolveActorRef(path);
  }

  <T, R> CompletionStage<R> ask(ActorRef<T> actor, Function<ActorRef<R>, T> request) {
    return AskPattern.ask(actor, request, PATIENCE, systems.getFirst().scheduler());
  }

  /** Waits for a stage, but throws as soon as any actor has thrown. */
  <T> T await(CompletionStage<T> stage) {
    CompletableFuture<T> future = stage.toCompletableFuture();
    CompletableFuture.anyOf(crash, future).orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    return future.join();
  }

  /** For {@code pipeToSelf} and {@code ask}: a failure stops the actor, and with it the example. */
  static <T> T orThrow(@Nullable T value, @Nullable Throwable failure) {
    if (value == null) {
      throw new IllegalStateException(failure);
    }
    return value;
  }

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  @Override
  public void close() {
    systems.forEach(ActorSystem::terminate);
    systems.forEach(system -> system.getWhenTerminated().toCompletableFuture().join());
  }
}
