package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.PeerMessage.Mood;
import dev.remora.internal.endpoint.replica.Replica;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Before a node stops, it hands over its values, and then gives up its seat in the view. It lives
 * inside the {@link RegistryActor}.
 */
final class Departure {
  private static final Logger LOG = LoggerFactory.getLogger(Departure.class);
  private static final Duration LOOK_AGAIN = Duration.ofMillis(50);

  private final Parts parts;
  private final Replica replica;
  private final Repairs repairs;
  private final Shelf shelf;
  private final Executor inside;
  private final CompletableFuture<Done> done = new CompletableFuture<>();

  /** How long it has waited for other nodes, with no copy under way. */
  private Duration waited = Duration.ZERO;

  Departure(Parts parts, Replica replica, Repairs repairs, Shelf shelf, Executor inside) {
    this.parts = parts;
    this.replica = replica;
    this.repairs = repairs;
    this.shelf = shelf;
    this.inside = inside;
  }

  /** Any thread may call it. */
  CompletionStage<Done> start() {
    inside.execute(
        () -> {
          replica.setMood(Mood.LEAVING);
          repairs.tick();
          advance();
        });
    return done;
  }

  /** The actor has stopped, so the shutdown must not wait for it. */
  void abandon() {
    done.complete(Done.done());
  }

  private void advance() {
    boolean alone = !parts.roster().isMember() || parts.roster().others().isEmpty();
    waited = repairs.isRunning() ? Duration.ZERO : waited.plus(LOOK_AGAIN);
    if (replica.mood() == Mood.LEAVING
        && (alone
            || (repairs.isIdle() && !shelf.hasClaims())
            || waited.compareTo(parts.settings().silenceTimeout()) > 0)) {
      warnOfLosses();
      replica.setMood(Mood.DONE);
      waited = Duration.ZERO;
    }
    if (replica.mood() == Mood.DONE
        && (alone
            || replica.stayers().isEmpty()
            || !replica.viewNodes().contains(parts.self())
            || waited.compareTo(parts.settings().answerTimeout()) > 0)) {
      done.complete(Done.done());
    } else {
      CompletableFuture.delayedExecutor(LOOK_AGAIN.toMillis(), TimeUnit.MILLISECONDS, inside)
          .execute(this::advance);
    }
  }

  private void warnOfLosses() {
    List<NodeKey> staying = replica.stayers();
    long lost =
        shelf.names().stream()
            .flatMap(it -> replica.table().find(it).stream())
            .filter(it -> Collections.disjoint(it.nodes(), staying))
            .count();
    if (lost > 0) {
      LOG.warn(
          "No node that stays has taken {} of this node's buffers. They are lost, unless a silent"
              + " node has a copy",
          lost);
    }
  }
}
