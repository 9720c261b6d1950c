package dev.remora.internal.verbs;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The sends of an SRD link to an inbox. Each goes as a numbered {@link Envelope}, and is done when
 * a receipt from the {@link EfaInletEnd} counts it.
 */
final class EfaSends {
  /** Where the one byte of each receipt lands, behind the datagrams. */
  private static final long RECEIPT_OFFSET = (long) Envelope.WINDOW * Envelope.BYTES;

  /** The registered bytes that it needs. */
  static final long BYTES = RECEIPT_OFFSET + 1;

  private final SrdEnd end;
  private final int maxBytes;
  private final @Nullable Chunk[] window = new Chunk[Envelope.WINDOW];
  private final Reports reports = new Reports();

  // The numbers of the first send without a receipt, without a request, and not yet added.
  private long oldest;
  private long sent;
  private long next;

  /** The sends whose own request has no completion, which may come after their receipt. */
  private int unfinished;

  EfaSends(SrdEnd end, int maxBytes) {
    this.end = end;
    this.maxBytes = maxBytes;
    // Each receipt counts at least one more message, so a window's worth is enough.
    for (int i = 0; i < Envelope.WINDOW; i++) {
      expectReceipt();
    }
  }

  boolean hasRoom() {
    return next - oldest < Envelope.WINDOW && unfinished < Envelope.WINDOW && reports.hasRoom();
  }

  void add(Chunk chunk) {
    if (chunk.length() > maxBytes) {
      reports.refuse(chunk, ChunkStatus.TOO_LONG, next);
    } else if (!Envelope.tryWrite(chunk, end.region().memory(), offset(next))) {
      reports.refuse(chunk, ChunkStatus.BAD_MEMORY, next);
    } else {
      window[Envelope.place(next++)] = chunk;
      unfinished++;
    }
  }

  /** Makes requests of all that was added, and returns how many. */
  int post(Requests requests) {
    int count = (int) (next - sent);
    for (; sent < next; sent++) {
      long length = requireNonNull(window[Envelope.place(sent)]).length();
      requests
          .send(RequestKind.SEND.id(0), (int) sent)
          .local(end.region(), offset(sent), Envelope.datagramBytes(length));
    }
    return count;
  }

  void onSent() {
    unfinished--;
  }

  /** {@code total} is the low half of the count of all messages that are in receives. */
  void onReceipt(OptionalInt total, Completions completions) {
    int more = total.orElse((int) oldest) - (int) oldest;
    if (more <= 0 || more > sent - oldest) {
      end.fail("the inbox sent a malformed receipt");
      return;
    }
    if (end.failure() == null) {
      expectReceipt();
    }
    for (; more > 0; more--) {
      reportOldest(ChunkStatus.DONE, completions);
    }
  }

  /** Reports the chunk that never became a request and has had its turn, and returns how much. */
  int reportRefused(Completions completions) {
    return reports.reportRefusedBefore(oldest, completions);
  }

  /** For a link that has been closed. The inbox may still deliver what the NIC was given. */
  void reportRest(Completions completions) {
    while (oldest < next) {
      reportOldest(oldest < sent ? ChunkStatus.LOST : ChunkStatus.NOT_RUN, completions);
    }
    reportRefused(completions);
  }

  private void reportOldest(ChunkStatus status, Completions completions) {
    Chunk chunk = requireNonNull(window[Envelope.place(oldest)]);
    window[Envelope.place(oldest)] = null;
    reports.report(oldest++, chunk, status, status != ChunkStatus.NOT_RUN, completions);
  }

  private void expectReceipt() {
    end.postReceive(0, RECEIPT_OFFSET, 1);
  }

  private static long offset(long number) {
    return (long) Envelope.place(number) * Envelope.BYTES;
  }
}
