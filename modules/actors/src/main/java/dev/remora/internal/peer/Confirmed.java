package dev.remora.internal.peer;

import dev.remora.internal.transport.spi.Link;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** How many messages of one connection its inbox has confirmed to the sender. Thread-safe. */
public final class Confirmed {
  /** Until the inbox asks for confirmations, the transport's own completion is enough. */
  private static final long NOT_ASKED = -1;

  private final AtomicLong count = new AtomicLong(NOT_ASKED);
  private final AtomicReference<@Nullable Runnable> wake = new AtomicReference<>();

  /** Makes the connection's link wait for these confirmations. */
  public Link guard(Link link) {
    return new ConfirmedLink(link, this);
  }

  /** From the first call on, only the messages that have been counted are done. */
  public void raiseTo(long delivered) {
    count.accumulateAndGet(delivered, Math::max);
    Runnable listener = wake.getAndSet(null);
    if (listener != null) {
      listener.run();
    }
  }

  /** Messages are numbered from 1. */
  boolean covers(long message) {
    long now = count.get();
    return now == NOT_ASKED || message <= now;
  }

  /** Has {@code listener} run once, at the next confirmation. */
  void listen(Runnable listener) {
    wake.set(listener);
  }
}
