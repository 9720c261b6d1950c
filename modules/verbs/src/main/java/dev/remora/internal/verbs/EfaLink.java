package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_GENERAL_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;
import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of an SRD link.
 *
 * <p>Requests run and end in any order, so the end of one says nothing of another. A refused read
 * or write fails alone. Any other error fails the link, and {@link #close} reports what is left
 * after the queue pair has been destroyed, when no local byte can change any more.
 */
final class EfaLink implements Link {
  private static final Abilities ABILITIES =
      new Abilities(1, 1, Abilities.Atomics.NONE, false, false, true);

  /** The device's code for a bad remote key or range. */
  private static final int BAD_ADDRESS = 7;

  private final Context context;
  private final SrdEnd end;
  private final Requests requests;
  private final long chunkBytes;
  private final EfaMoves moves;
  private final @Nullable EfaSends sends;
  private boolean closed;

  /** Only a link to an inbox has {@code sends}. */
  EfaLink(
      Context context,
      SrdEnd end,
      Requests requests,
      long chunkBytes,
      EfaMoves moves,
      @Nullable EfaSends sends) {
    this.context = context;
    this.end = end;
    this.requests = requests;
    this.chunkBytes = chunkBytes;
    this.moves = moves;
    this.sends = sends;
  }

  @Override
  public String transport() {
    return VerbsDevice.TRANSPORT;
  }

  @Override
  public long chunkBytes() {
    return chunkBytes;
  }

  @Override
  public Abilities abilities() {
    return ABILITIES;
  }

  @Override
  public boolean hasRoom() {
    return end.failure() == null && moves.hasRoom() && (sends == null || sends.hasRoom());
  }

  @Override
  public void post(Chunk chunk) {
    if (chunk.verb() == Verb.SEND) {
      requireNonNull(sends).add(chunk);
    } else {
      moves.add(chunk);
    }
  }

  @Override
  public int progress(Completions completions) {
    end.fail(context.isClosed() ? "the device has been closed" : end.queues().uptime().end());
    if (end.failure() != null) {
      return 0;
    }
    int count = moves.reportRefused(completions);
    count += moves.post(requests) + (sends == null ? 0 : sends.post(requests));
    end.check("ibv_wr_complete", requests.ringDoorbell());
    count += poll(completions);
    return count + (sends == null ? 0 : sends.reportRefused(completions));
  }

  @Override
  public void arm(Runnable wake) {
    if (end.failure() == null) {
      end.fail(end.queues().arm(wake));
    }
    if (end.failure() != null) {
      wake.run();
    }
  }

  @Override
  public @Nullable String failure() {
    return end.failure();
  }

  @Override
  public String state() {
    return end.state();
  }

  @Override
  public void close(Completions completions) {
    if (closed) {
      return;
    }
    closed = true;
    end.fail("the link has been closed");
    // Destroying the queue pair makes its completions unreadable, and those tell what did finish.
    while (poll(completions) > 0) {}
    end.close();
    moves.reportRest(completions);
    if (sends != null) {
      sends.reportRest(completions);
    }
  }

  private int poll(Completions completions) {
    CompletionQueue queue = end.completions();
    int count = end.poll();
    for (int i = 0; i < count; i++) {
      long id = queue.requestId(i);
      RequestKind kind = RequestKind.of(id);
      if (kind == RequestKind.RDMA && wasRefused(queue, i)) {
        moves.onRefused((int) id, completions);
      } else if (end.succeeded(i)) {
        switch (kind) {
          case RDMA -> moves.onDone((int) id, completions);
          case SEND -> requireNonNull(sends).onSent();
          case RECEIVE -> requireNonNull(sends).onReceipt(queue.immediate(i), completions);
        }
      }
    }
    return count;
  }

  /** The first providers with RDMA write report a refusal as a general error. */
  private static boolean wasRefused(CompletionQueue queue, int index) {
    return queue.status(index) == IBV_WC_REM_ACCESS_ERR
        || (queue.status(index) == IBV_WC_GENERAL_ERR && queue.vendorError(index) == BAD_ADDRESS);
  }
}
