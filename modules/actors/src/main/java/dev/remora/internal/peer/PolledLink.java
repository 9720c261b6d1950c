package dev.remora.internal.peer;

import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import org.jspecify.annotations.Nullable;

/**
 * A link as a {@link QueuePair} gives it to its {@link TransferQueue}. The queue would close a
 * failed link at once, on the polling thread, so it is shown the failure only while it words
 * results.
 */
final class PolledLink extends ForwardingLink {
  private boolean reporting;

  PolledLink(Link link) {
    super(link);
  }

  @Override
  public int progress(Completions completions) {
    reporting = true;
    try {
      return link.progress(completions);
    } finally {
      reporting = false;
    }
  }

  @Override
  public @Nullable String failure() {
    return reporting ? link.failure() : null;
  }
}
