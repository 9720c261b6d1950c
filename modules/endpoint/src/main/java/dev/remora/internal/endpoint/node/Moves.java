package dev.remora.internal.endpoint.node;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Moved;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Moves a value from or to a client's buffers, piece by piece. The node runs each operation itself:
 * so no client has a handle to a value, and the node's meters count it.
 */
final class Moves {
  private static final long MOST_MOVE_BYTES = 64 << 20;
  private static final Duration MOVE_TIMEOUT = Duration.ofMinutes(2);

  private final Rdma rdma;
  private final Value value;
  private final boolean inward;
  private final AtomicInteger unfinished = new AtomicInteger();
  private long next;

  Moves(Rdma rdma, Value value, boolean inward, long offset) {
    this.rdma = rdma;
    this.value = value;
    this.inward = inward;
    next = offset;
  }

  /** Whether exactly so many bytes have been moved, and nothing has failed. */
  boolean haveReached(long size) {
    return next == size && unfinished.get() == 0;
  }

  /**
   * Throws unless the piece is the next, and ends within {@code limit}. The value grows if it must.
   */
  CompletableFuture<Moved> run(Move move, long limit) {
    long bytes = move.buffer().size();
    if (move.offset() != next || next < 0 || bytes > Math.min(MOST_MOVE_BYTES, limit - next)) {
      throw new Problem(
          Problem.Kind.OTHER, "a piece of the transfer was lost or is out of place; try again");
    }
    if (inward) {
      value.growTo(next + bytes);
    }
    next += bytes;
    unfinished.incrementAndGet();
    return value.spans(move.offset(), bytes).thenCompose(spans -> run(move.buffer(), spans));
  }

  private CompletableFuture<Moved> run(RdmaBuffer theirs, List<Value.Span> spans) {
    CompletableFuture<String> transport = CompletableFuture.completedFuture("");
    long at = 0;
    for (Value.Span span : spans) {
      RdmaBuffer part = theirs.slice(at, span.buffer().size());
      at += part.size();
      RdmaOp op = inward ? RdmaOp.get(part, span.buffer()) : RdmaOp.put(span.buffer(), part);
      transport =
          transport.thenCombine(
              rdma.run(op.withTimeout(MOVE_TIMEOUT)), (_, done) -> done.transport());
    }
    return transport.thenApply(
        name -> {
          int checksum = Protocol.checksum(spans.stream().map(Value.Span::bytes).toList());
          unfinished.decrementAndGet();
          return new Moved(checksum, name);
        });
  }
}
