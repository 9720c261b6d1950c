package dev.remora.internal.memory;

import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pekko.Done;

/**
 * Frees the pool's idle regions when a request runs out of memory. Runs inside the {@link Regions}
 * actor.
 */
final class Reclaimer {
  private final Pool pool;
  private final Mailbox mailbox;
  private final Function<List<RegionState>, CompletableFuture<Done>> release;

  /** The pooled regions whose release has begun. */
  private final Set<RegionState> leaving = new HashSet<>();

  Reclaimer(
      Pool pool, Mailbox mailbox, Function<List<RegionState>, CompletableFuture<Done>> release) {
    this.pool = pool;
    this.mailbox = mailbox;
    this.release = release;
  }

  /**
   * As {@link Stages#answer}. A request that runs out of memory is tried once more, after the idle
   * regions have been freed.
   */
  <T> void answer(CompletableFuture<T> reply, Supplier<CompletableFuture<T>> request) {
    var _ =
        Stages.attempt(request)
            .whenComplete(
                (value, thrown) -> {
                  if (thrown == null) {
                    reply.complete(value);
                  } else if (TransportException.from(thrown).fault() == Fault.OUT_OF_MEMORY) {
                    mailbox.execute(
                        () -> mailbox.whenDone(reclaim(), () -> Stages.answer(reply, request)));
                  } else {
                    reply.completeExceptionally(thrown);
                  }
                });
  }

  void onReleasing(RegionState pooled) {
    leaving.add(pooled);
  }

  void forget(RegionState region) {
    leaving.remove(region);
  }

  private CompletableFuture<Done> reclaim() {
    return release.apply(Stream.concat(pool.drain().stream(), leaving.stream()).toList());
  }
}
