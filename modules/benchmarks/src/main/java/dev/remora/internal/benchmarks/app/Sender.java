package dev.remora.internal.benchmarks.app;

import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Mismatch;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.UntypedAbstractActor;

/**
 * Keeps a window of messages in flight to a {@link Receiver} while a round lasts. It lives through
 * all rounds, so that Artery can compress its path.
 */
final class Sender extends UntypedAbstractActor {
  /** Runs a round, which ends with the last reply. The times are {@link System#nanoTime}'s. */
  record Start(long seed, long startNanos, long endNanos, CompletableFuture<Tally> outcome) {}

  private final Traffic traffic;
  private final ActorRef receiver;
  private final Payloads payloads;
  private final Histogram latencies = Round.newLatencies();

  /** An array is used again only after its reply, because a remoting may serialize it late. */
  private final byte[][] ring;

  private final long[] sentNanos;
  private Start round = new Start(0, 0, 0, new CompletableFuture<>());
  private long sent;
  private long answered;
  private long replies;

  Sender(Traffic traffic, ActorRef receiver) {
    this.traffic = traffic;
    this.receiver = receiver;
    payloads = new Payloads(traffic);
    ring = new byte[traffic.window()][];
    sentNanos = new long[traffic.window()];
    Arrays.setAll(ring, _ -> payloads.newMessage());
  }

  @Override
  public void onReceive(Object message) {
    switch (message) {
      case byte[] echo when Arrays.equals(echo, ring[placeOf(answered)]) -> onReply();
      case Long count when count == answered + traffic.batch() -> onReply();
      case Start start -> onStart(start);
      case String complaint -> fail(complaint);
      default -> fail("the reply to message " + answered + " arrived changed or out of order");
    }
  }

  private void onStart(Start start) {
    round = start;
    replies = 0;
    latencies.reset();
    if (payloads.useSeed(start.seed())) {
      Arrays.setAll(ring, _ -> payloads.newMessage());
    }
    fillWindow(System.nanoTime());
  }

  private void onReply() {
    long now = System.nanoTime();
    if (traffic.isEchoed()) {
      latencies.recordValue(now - sentNanos[placeOf(answered)]);
    }
    replies++;
    answered += traffic.batch();
    if (now - round.endNanos() < 0) {
      fillWindow(now);
    } else if (answered == sent) {
      round
          .outcome()
          .complete(
              new Tally(replies * traffic.batch(), replies, now - round.startNanos(), latencies));
    }
  }

  private void fillWindow(long now) {
    int batch = traffic.batch();
    long limit = sent + (answered + ring.length - sent) / batch * batch;
    for (; sent < limit; sent++) {
      int place = placeOf(sent);
      payloads.stamp(ring[place], sent);
      sentNanos[place] = now;
      receiver.tell(ring[place], getSelf());
    }
  }

  private int placeOf(long number) {
    return (int) (number % ring.length);
  }

  private void fail(String reason) {
    round.outcome().completeExceptionally(new Mismatch("mismatch: " + reason));
  }
}
