package dev.remora.internal.benchmarks.drive;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The actor of one round. It keeps a window of requests in flight until the time is up, and stops
 * with the last reply.
 *
 * @param <R> the replies
 */
public final class Driver<R> {
  /** What is asked. Each place in the window has a number, which comes back in the reply. */
  public interface Requests<R> {
    void send(int place, ActorRef<R> replyTo);

    /** Throws a {@link RunFailure} if the reply is a failure. */
    int placeOf(R reply);
  }

  private final Requests<R> requests;
  private final ActorRef<R> self;
  private final CompletableFuture<Round> outcome;
  private final Histogram latencies = Round.newLatencies();
  private final long[] sentNanos;
  private final long roundNanos;
  private final long startNanos;
  private long sent;
  private long answered;

  private Driver(
      Requests<R> requests,
      ActorRef<R> self,
      int window,
      Duration time,
      CompletableFuture<Round> outcome) {
    this.requests = requests;
    this.self = self;
    this.outcome = outcome;
    sentNanos = new long[window];
    roundNanos = time.toNanos();
    startNanos = System.nanoTime();
  }

  /** The round ends early, and with no outcome of its own, if the caller completes the stage. */
  public static <R> CompletableFuture<Round> run(
      ActorSystem<?> system, String dispatcher, Requests<R> requests, int window, Duration time) {
    var outcome = new CompletableFuture<Round>();
    Behavior<R> behavior =
        Behaviors.setup(
            context -> new Driver<>(requests, context.getSelf(), window, time, outcome).start());
    system.systemActorOf(
        behavior, "driver-" + UUID.randomUUID(), DispatcherSelector.fromConfig(dispatcher));
    return outcome;
  }

  private Behavior<R> start() {
    for (int place = 0; place < sentNanos.length; place++) {
      send(place, System.nanoTime());
    }
    return Behaviors.receiveMessage(this::onReply);
  }

  private Behavior<R> onReply(R reply) {
    long now = System.nanoTime();
    answered++;
    try {
      int place = requests.placeOf(reply);
      latencies.recordValue(now - sentNanos[place]);
      if (now - startNanos < roundNanos && !outcome.isDone()) {
        send(place, now);
      }
    } catch (RunFailure e) {
      outcome.completeExceptionally(e);
    }
    if (answered < sent) {
      return Behaviors.same();
    }
    outcome.complete(new Round(answered, now - startNanos, latencies));
    return Behaviors.stopped();
  }

  private void send(int place, long now) {
    sent++;
    sentNanos[place] = now;
    requests.send(place, self);
  }
}
