package dev.remora.internal.benchmarks.broadcast;

import static java.util.stream.Collectors.toMap;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaEvent;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.eventstream.EventStream;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** How the source's bytes reach the receivers. */
enum Way {
  PUT,
  BROADCAST,
  FETCH;

  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  /** Starts to deliver the first {@code bytes} of the source. */
  Delivery start(Group group, List<Integer> receivers, long bytes) {
    return switch (this) {
      case PUT -> put(group, receivers, bytes);
      case BROADCAST -> broadcast(group, receivers, bytes);
      case FETCH -> fetch(group, receivers, bytes);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static Delivery put(Group group, List<Integer> receivers, long bytes) {
    long start = System.nanoTime();
    return new Delivery(
        start,
        endsOf(
            receivers,
            it ->
                group
                    .rdma()
                    .run(group.regionsOf(it).part(Operation.PUT, 0, bytes).withTimeout(TIMEOUT))),
        Duration.ZERO,
        () -> CompletableFuture.completedFuture(true));
  }

  private static Delivery fetch(Group group, List<Integer> receivers, long bytes) {
    long start = System.nanoTime();
    RdmaPublication publication = group.await(group.rdma().publish(group.source().slice(0, bytes)));
    Duration publishing = Duration.ofNanos(System.nanoTime() - start);
    return new Delivery(
        start,
        endsOf(receivers, it -> group.regionsOf(it).startFetch(publication)),
        publishing,
        () -> group.rdma().withdraw(publication));
  }

  /** The result waits for every target, so each target's end is taken from its progress. */
  private static Delivery broadcast(Group group, List<Integer> receivers, long bytes) {
    List<CompletableFuture<Boolean>> whole =
        receivers.stream().map(_ -> new CompletableFuture<Boolean>()).toList();
    ActorRef<RdmaEvent.Progress> watcher =
        group.system().systemActorOf(watch(whole), "progress-" + UUID.randomUUID(), Props.empty());
    group
        .system()
        .eventStream()
        .tell(new EventStream.Subscribe<>(RdmaEvent.Progress.class, watcher));
    List<RdmaBuffer> targets =
        receivers.stream().map(it -> group.regionsOf(it).remoteBuffer()).toList();
    RdmaOp op = RdmaOp.broadcast(group.source().slice(0, bytes), targets).withTimeout(TIMEOUT);
    long start = System.nanoTime();
    CompletionStage<?> ended =
        group
            .rdma()
            .run(op)
            .handle(
                (_, failure) -> {
                  group.system().eventStream().tell(new EventStream.Unsubscribe<>(watcher));
                  for (CompletableFuture<Boolean> target : whole) {
                    if (failure == null) {
                      target.complete(true);
                    } else {
                      target.completeExceptionally(new RunFailure(RunFailure.describe(failure)));
                    }
                  }
                  return true;
                });
    return new Delivery(
        start,
        endsOf(receivers, it -> whole.get(receivers.indexOf(it))),
        Duration.ZERO,
        () -> ended);
  }

  private static Behavior<RdmaEvent.Progress> watch(List<CompletableFuture<Boolean>> whole) {
    return Behaviors.receiveMessage(
        progress -> {
          if (progress.bytes() == progress.size()) {
            whole.get(progress.target()).complete(true);
          }
          return Behaviors.same();
        });
  }

  private static Map<Integer, CompletableFuture<Long>> endsOf(
      List<Integer> receivers, Function<Integer, CompletionStage<?>> transfer) {
    return receivers.stream()
        .collect(
            toMap(
                it -> it,
                it -> transfer.apply(it).thenApply(_ -> System.nanoTime()).toCompletableFuture()));
  }
}
