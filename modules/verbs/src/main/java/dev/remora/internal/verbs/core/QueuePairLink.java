package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import org.jspecify.annotations.Nullable;

/** A link on one queue pair. Its first error, or an outage of its port, fails it for good. */
public abstract class QueuePairLink implements Link {
  private final QueuePair queuePair;
  private final Health.Uptime uptime;
  private final long chunkBytes;
  private @Nullable String failure;
  private boolean closed;

  protected QueuePairLink(QueuePair queuePair, Health.Uptime uptime, long chunkBytes) {
    this.queuePair = queuePair;
    this.uptime = uptime;
    this.chunkBytes = chunkBytes;
  }

  /** Has {@code wake} run at the next completion. Returns what went wrong, or null. */
  protected abstract @Nullable String armCompletions(Runnable wake);

  /** Destroys the queue pair, and reports all chunks that are left. Runs once. */
  protected abstract void destroy(Completions completions);

  /** Runs once, when the link fails. */
  protected void onFailed() {}

  @Override
  public final String transport() {
    return Nic.TRANSPORT;
  }

  @Override
  public final long chunkBytes() {
    return chunkBytes;
  }

  @Override
  public final void arm(Runnable wake) {
    if (failure == null) {
      fail(armCompletions(wake));
      // Read after the arming, so that an outage is either seen here or runs the new wake-up.
      checkUptime();
    }
    if (failure != null) {
      wake.run();
    }
  }

  @Override
  public final @Nullable String failure() {
    return failure;
  }

  @Override
  public final String state() {
    return failure == null ? queuePair.state() : "ERR";
  }

  @Override
  public final void close(Completions completions) {
    if (!closed) {
      closed = true;
      destroy(completions);
    }
  }

  /** Fails the link if its port has had an outage. */
  protected final void checkUptime() {
    fail(uptime.end());
  }

  /** Keeps the first reason. Null changes nothing. */
  protected final void fail(@Nullable String why) {
    if (why != null && failure == null) {
      failure = why;
      onFailed();
    }
  }
}
