package dev.remora.internal.endpoint.node;

import dev.remora.Rdma;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Reply;
import java.util.concurrent.CompletionStage;

/** The node's side of a get. */
final class GetJob implements Session.Job {
  private final Value value;
  private final Moves moves;

  /** It takes over a hold on the value. */
  GetJob(Rdma rdma, Value value, long offset) {
    this.value = value;
    moves = new Moves(rdma, value, false, offset);
  }

  @Override
  public CompletionStage<? extends Reply> onMove(Move move) {
    return moves.run(move, value.size());
  }

  @Override
  public void close() {
    value.release();
  }
}
