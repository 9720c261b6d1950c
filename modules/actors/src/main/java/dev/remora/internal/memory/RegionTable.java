package dev.remora.internal.memory;

import dev.remora.internal.device.ReleaseRetries;
import dev.remora.internal.runtime.Backoff;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.Done;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All of a node's regions. The {@link Regions} actor owns them, and its parent does once it has
 * stopped.
 */
public final class RegionTable {
  private static final Logger LOG = LoggerFactory.getLogger(RegionTable.class);
  private static final long WAIT_SECONDS = 1;

  final Set<RegionState> regions = new HashSet<>();
  final Budget budget;
  final Pool pool;

  public RegionTable(Budget budget, Pool pool) {
    this.budget = budget;
    this.pool = pool;
  }

  /**
   * Releases what is left once all other actors have stopped. The system's end tells users that
   * their registered memory is free, so this waits for as long as a frozen peer is copying to such
   * memory. Allocated memory that is still in use is released later, by a daemon thread.
   */
  public void releaseAfterStop() {
    regions.removeIf(RegionTable::tryRelease);
    if (regions.isEmpty()) {
      return;
    }
    var usersMemory = new CompletableFuture<Done>();
    var all = new CompletableFuture<Done>();
    Thread.ofPlatform()
        .daemon()
        .name("remora-release")
        .start(() -> keepReleasing(usersMemory, all));
    all.completeOnTimeout(Done.done(), WAIT_SECONDS, TimeUnit.SECONDS).join();
    if (!usersMemory.isDone()) {
      LOG.warn(
          "The actor system waits to terminate, because a process on this host is frozen in the"
              + " middle of a copy on a registered region. Resume or kill that process.");
      usersMemory.join();
    }
  }

  private void keepReleasing(CompletableFuture<Done> usersMemory, CompletableFuture<Done> all) {
    for (int waits = 1; !regions.isEmpty(); waits++) {
      LockSupport.parkNanos(Backoff.after(waits).toNanos());
      regions.removeIf(RegionTable::tryRelease);
      if (regions.stream().noneMatch(RegionState::isUsersHostMemory)) {
        usersMemory.complete(Done.done());
      }
    }
    all.complete(Done.done());
  }

  private static boolean tryRelease(RegionState region) {
    return ReleaseRetries.tryRelease(region::tryReleaseAfterStop);
  }
}
