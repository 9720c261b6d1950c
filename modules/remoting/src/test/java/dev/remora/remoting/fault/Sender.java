package dev.remora.remoting.fault;

import dev.remora.remoting.Numbered;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** Sends one stream of numbered messages without end, a window ahead of their acknowledgements. */
final class Sender extends AbstractActorWithTimers {
  private static final int WINDOW = 512;

  /**
   * Completes when that many new messages are acknowledged. One must be too large for Artery, which
   * proves that the lane is open.
   */
  record Progress(int messages, CompletableFuture<Void> reply) {}

  private enum Tick {
    NOW
  }

  private final long stream;
  private final Sizes sizes;
  private final BiConsumer<Object, ActorRef> recipient;
  private final Consumer<String> violations;

  private long next;
  private long limit = WINDOW;
  private long acknowledged = -1;
  private long acknowledgedLarge = -1;
  private boolean heard;
  private long mark;
  private @Nullable Progress awaited;

  Sender(
      long stream,
      Sizes sizes,
      BiConsumer<Object, ActorRef> recipient,
      Consumer<String> violations) {
    this.stream = stream;
    this.sizes = sizes;
    this.recipient = recipient;
    this.violations = violations;
  }

  @Override
  public void preStart() {
    getTimers().startTimerWithFixedDelay(Tick.NOW, Tick.NOW, Duration.ofMillis(250));
    fillWindow();
  }

  @Override
  public Receive createReceive() {
    return receiveBuilder()
        .match(Long.class, this::onAcknowledged)
        .match(Tick.class, _ -> onTick())
        .match(Progress.class, this::onProgress)
        .build();
  }

  private void onProgress(Progress progress) {
    awaited = progress;
    mark = next;
  }

  private void onAcknowledged(long number) {
    // This also finds a message that has reached both a node and its successor.
    if (number <= acknowledged) {
      violations.accept(
          "stream %d: %d is acknowledged after %d".formatted(stream, number, acknowledged));
    }
    heard = true;
    acknowledged = number;
    if (sizes.of(stream, number) > Sizes.LARGE) {
      acknowledgedLarge = number;
    }
    if (awaited != null && acknowledgedLarge >= mark && number >= mark + awaited.messages) {
      awaited.reply.complete(null);
      awaited = null;
    }
    limit = Math.max(limit, number + WINDOW);
    fillWindow();
  }

  /** A whole window may have been lost. */
  private void onTick() {
    limit += heard ? 0 : Recipient.ACK_INTERVAL;
    heard = false;
    fillWindow();
  }

  private void fillWindow() {
    for (; next < limit; next++) {
      recipient.accept(new Numbered(stream, next, sizes.of(stream, next)), getSelf());
    }
  }
}
