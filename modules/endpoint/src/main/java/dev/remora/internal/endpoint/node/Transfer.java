package dev.remora.internal.endpoint.node;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Commit;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Moved;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToSession;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/**
 * Moves a value from or to a client's buffers, piece by piece. The node runs each operation itself:
 * so no client has a handle to a value, and the node's meters count it.
 */
final class Transfer implements Session.Job {
  private static final long MOST_MOVE_BYTES = 64 << 20;
  private static final Duration MOVE_TIMEOUT = Duration.ofMinutes(2);

  private final Rdma rdma;
  private final Value value;
  private final @Nullable Consumer<ActorRef<Reply>> keep;
  private final AtomicLong moved = new AtomicLong();
  private long asked;
  private boolean committed;

  private Transfer(Rdma rdma, Value value, @Nullable Consumer<ActorRef<Reply>> keep) {
    this.rdma = rdma;
    this.value = value;
    this.keep = keep;
  }

  /** It takes over a hold on the value. {@code keep} names the value, and answers the client. */
  static Transfer ofPut(Rdma rdma, Value value, Consumer<ActorRef<Reply>> keep) {
    return new Transfer(rdma, value, keep);
  }

  /** It takes over a hold on the value. */
  static Transfer ofGet(Rdma rdma, Value value) {
    return new Transfer(rdma, value, null);
  }

  @Override
  public Opened open(ActorContext<ToSession> context) {
    return new Opened(context.getSelf(), value.size(), null);
  }

  @Override
  public void onMessage(ToSession message) {
    switch (message) {
      case Move move -> onMove(move);
      case Commit(var replyTo) -> onCommit(replyTo);
      default -> throw new IllegalArgumentException("a transfer takes no " + message.getClass());
    }
  }

  @Override
  public void close() {
    value.release();
  }

  private void onMove(Move move) {
    long bytes = move.buffer().size();
    if (committed
        || move.offset() != asked
        || bytes > Math.min(MOST_MOVE_BYTES, value.size() - asked)) {
      move.replyTo()
          .tell(
              new Refused(
                  Problem.Kind.OTHER,
                  "a piece of the transfer was lost or is out of place; try again"));
      return;
    }
    asked += bytes;
    var _ =
        value
            .region()
            .thenCompose(region -> run(move, region))
            .whenComplete(
                (reply, thrown) ->
                    move.replyTo().tell(thrown == null ? reply : Refused.of(thrown)));
  }

  private CompletionStage<Moved> run(Move move, RdmaRegion region) {
    RdmaBuffer theirs = move.buffer();
    RdmaBuffer own = region.buffer().slice(move.offset(), theirs.size());
    RdmaOp op = keep == null ? RdmaOp.put(own, theirs) : RdmaOp.get(theirs, own);
    return rdma.run(op.withTimeout(MOVE_TIMEOUT))
        .thenApply(
            done -> {
              int checksum = Protocol.checksum(region.segment().asSlice(move.offset(), own.size()));
              moved.addAndGet(own.size());
              return new Moved(checksum, done.transport());
            });
  }

  private void onCommit(ActorRef<Reply> replyTo) {
    if (keep == null
        || committed
        || moved.get() != value.size()
        || value.region().state() != Future.State.SUCCESS) {
      replyTo.tell(
          new Refused(
              Problem.Kind.OTHER, "not all of the put has arrived, so the name stays as it was"));
    } else {
      committed = true;
      keep.accept(replyTo);
    }
  }
}
