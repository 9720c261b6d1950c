package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.util.ArrayList;
import java.util.List;

/**
 * A link that its {@link TransferQueue} has detached. Closing a link can wait for the kernel, so
 * any thread may do it, and the link's last reports are kept here until the queue takes them.
 */
public final class ClosingLink implements AutoCloseable {
  private record Report(Chunk chunk, ChunkStatus status, boolean touched) {}

  private final Link link;
  private final List<Report> reports = new ArrayList<>();
  private boolean closed;

  ClosingLink(Link link) {
    this.link = link;
  }

  /** Returns when the link is closed, by this call or by an earlier one. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      link.close((chunk, status, touched) -> reports.add(new Report(chunk, status, touched)));
    }
  }

  synchronized void report(Completions completions) {
    close();
    reports.forEach(it -> completions.onChunk(it.chunk, it.status, it.touched));
  }
}
