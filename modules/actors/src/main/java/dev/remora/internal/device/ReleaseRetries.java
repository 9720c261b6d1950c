package dev.remora.internal.device;

import dev.remora.internal.runtime.Backoff;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.transport.base.Releasable;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Releases resources inside one actor, and retries those that are still in use. */
public record ReleaseRetries(Mailbox mailbox) {
  private static final Logger LOG = LoggerFactory.getLogger(ReleaseRetries.class);

  /**
   * How long to retry without a timer. Most waits are for one slice of a copy, far less than a
   * tick.
   */
  private static final long QUICK_NANOS = 500_000;

  /** Completes {@code done} once the resource is released, and never before. */
  public void release(Releasable resource, CompletableFuture<Done> done) {
    attempt(resource, done, mailbox.clock().nanoTime(), 0);
  }

  private void attempt(Releasable resource, CompletableFuture<Done> done, long start, int waits) {
    if (tryRelease(resource)) {
      done.complete(Done.done());
    } else if (mailbox.clock().nanoTime() - start < QUICK_NANOS) {
      mailbox.execute(() -> attempt(resource, done, start, 0));
    } else {
      mailbox.after(Backoff.after(waits + 1), () -> attempt(resource, done, start, waits + 1));
    }
  }

  /** One try. A release that throws is logged, and counts as not done. */
  public static boolean tryRelease(Releasable resource) {
    try {
      return resource.tryRelease();
    } catch (RuntimeException e) {
      LOG.error("A release failed. The memory behind it is kept, and it will be tried again.", e);
      return false;
    }
  }
}
