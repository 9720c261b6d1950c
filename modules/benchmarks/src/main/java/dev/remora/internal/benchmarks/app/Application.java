package dev.remora.internal.benchmarks.app;

import dev.remora.internal.benchmarks.drive.Round;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.Props;

/** The senders of a case, on the default dispatcher. Its methods block. */
public final class Application {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final List<ActorRef> senders = new ArrayList<>();

  /** Starts a sender for each receiver of the node at that address. */
  public Application(ActorSystem system, Traffic traffic, Address other) {
    for (int i = 0; i < traffic.actors(); i++) {
      ActorRef receiver =
          system
              .actorSelection(other + "/user/receiver-" + i)
              .resolveOne(PATIENCE)
              .toCompletableFuture()
              .join();
      senders.add(
          system.actorOf(
              Props.create(Sender.class, () -> new Sender(traffic, receiver)), "sender-" + i));
    }
  }

  public static void startReceivers(ActorSystem system, Traffic traffic) {
    for (int i = 0; i < traffic.actors(); i++) {
      system.actorOf(Props.create(Receiver.class, () -> new Receiver(traffic)), "receiver-" + i);
    }
  }

  /** Runs a round. Each sender sends its window at least once. */
  public Tally run(long seed, Duration time) {
    long start = System.nanoTime();
    List<CompletableFuture<Tally>> outcomes = new ArrayList<>();
    for (ActorRef sender : senders) {
      outcomes.add(new CompletableFuture<>());
      sender.tell(
          new Sender.Start(seed, start, start + time.toNanos(), outcomes.getLast()),
          ActorRef.noSender());
    }
    List<Tally> tallies = outcomes.stream().map(CompletableFuture::join).toList();
    Histogram latencies = Round.newLatencies();
    tallies.forEach(tally -> latencies.add(tally.latencies()));
    return new Tally(
        tallies.stream().mapToLong(Tally::sent).sum(),
        tallies.stream().mapToLong(Tally::replies).sum(),
        tallies.stream().mapToLong(Tally::nanos).max().orElseThrow(),
        latencies);
  }
}
