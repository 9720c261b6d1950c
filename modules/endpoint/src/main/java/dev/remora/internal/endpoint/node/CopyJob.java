package dev.remora.internal.endpoint.node;

import dev.remora.RdmaPublication;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.BeginCopy;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Fetches a copy of a value that another node {@linkplain Spread spreads}. */
final class CopyJob implements Session.Job {
  private final Parts parts;
  private final BeginCopy request;
  private final Value value;
  private CompletableFuture<Void> kept = CompletableFuture.completedFuture(null);

  CopyJob(Parts parts, BeginCopy request) {
    if (!request.holder().node().equals(parts.self())) {
      throw new Problem(Problem.Kind.NO_NODE, "the node " + parts.self() + " has been restarted");
    }
    this.parts = parts;
    this.request = request;
    value =
        new Value(parts.capacity())
            .growTo(request.parts().stream().mapToLong(RdmaPublication::size).sum());
  }

  @Override
  public CompletionStage<? extends Reply> onCommit(long size) {
    CompletableFuture<?> fetched = kept;
    long offset = 0;
    for (RdmaPublication part : request.parts()) {
      var spans = value.spans(offset, part.size());
      fetched =
          fetched
              .thenCompose(_ -> spans)
              .thenCompose(it -> parts.rdma().fetch(part, it.getFirst().buffer()));
      offset += part.size();
    }
    kept =
        fetched.thenCompose(
            _ ->
                parts
                    .registry()
                    .keep(request.name(), request.holder().copy(), request.claim(), value));
    return kept.thenApply(_ -> new Finished());
  }

  /** A fetch ends by itself, once its source is gone. */
  @Override
  public void close() {
    var _ =
        kept.whenComplete(
            (_, _) -> {
              parts.registry().settle(request.holder().copy());
              value.release();
            });
  }
}
