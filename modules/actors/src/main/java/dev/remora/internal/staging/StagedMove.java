package dev.remora.internal.staging;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.model.Handle;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.RemoteCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * One put or get between two nodes, in chunks. A chunk goes from the source's GPU to a window on
 * that node, to a window on the target's node, and to the GPU there; an end in host memory needs no
 * window. Several lanes run at once, each with its own part of the windows, so the three steps
 * overlap.
 *
 * <p>This node runs every transfer between the nodes, and the result waits for all lanes. So this
 * node's end is never touched afterwards.
 */
final class StagedMove {
  private static final int MOST_LANES = 4;
  private static final long CHUNK_BYTES = PooledMemory.MAX_WINDOW_BYTES / MOST_LANES;
  private static final Duration RETURN_TIMEOUT = Duration.ofSeconds(30);

  private final PooledMemory pooledMemory;
  private final Steps steps;
  private final RdmaOp op;
  private final boolean writes;
  private final long deadlineNanos;
  private final Spans spans;
  private final long chunkBytes;
  private final int lanes;
  private final List<Runnable> returns = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable TransportException> failure = new AtomicReference<>();
  private volatile boolean touched;
  private volatile String transport = "local";

  /** {@code writes}: whether this node has the source. */
  StagedMove(
      PooledMemory pooledMemory, Steps steps, RdmaOp op, boolean writes, long deadlineNanos) {
    this.pooledMemory = pooledMemory;
    this.steps = steps;
    this.op = op;
    this.writes = writes;
    this.deadlineNanos = deadlineNanos;
    spans = Spans.of(actionOf(op));
    chunkBytes = Math.min(CHUNK_BYTES, spans.bytes);
    lanes =
        Math.clamp(
            Math.max(
                Math.ceilDiv(spans.bytes, CHUNK_BYTES),
                Math.ceilDiv(spans.count, Spans.MOST_IN_CHUNK)),
            1,
            MOST_LANES);
  }

  /** The stage never fails. */
  CompletableFuture<RdmaResult> run() {
    GpuEnds ends = GpuEnds.of(actionOf(op));
    return window(ends.source())
        .thenCombine(
            window(ends.target()),
            (from, to) ->
                IntStream.range(0, lanes)
                    .mapToObj(lane -> new Lane(partOf(from, lane), partOf(to, lane)).start())
                    .toList())
        .thenCompose(Stages::all)
        .handle(
            (_, thrown) -> end(thrown == null ? failure.get() : TransportException.from(thrown)));
  }

  static TransportException stepFailure(RdmaResult.Failed step) {
    return new TransportException(Failures.faultOf(step), "a staged " + step.message());
  }

  private RdmaResult end(@Nullable TransportException why) {
    returns.forEach(Runnable::run);
    return why == null
        ? RdmaInternals.staged(RdmaInternals.completed(op.tag(), spans.bytes, transport))
        : Failures.of(op, why.fault(), touched, why.getMessage());
  }

  private @Nullable RdmaBuffer partOf(Optional<RdmaBuffer> window, int lane) {
    return window.map(it -> it.slice(lane * chunkBytes, chunkBytes)).orElse(null);
  }

  private CompletableFuture<Optional<RdmaBuffer>> window(@Nullable Handle gpu) {
    if (gpu == null) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    return Stages.attempt(() -> pooledMemory.node().is(gpu.owner()) ? own(gpu) : borrow(gpu))
        .thenApply(Optional::of);
  }

  private CompletableFuture<RdmaBuffer> own(Handle gpu) {
    return pooledMemory
        .window(gpu, lanes * chunkBytes)
        .thenApply(
            window -> {
              returns.add(window.giveBack());
              return window.buffer();
            });
  }

  private CompletableFuture<RdmaBuffer> borrow(Handle gpu) {
    var lent = new CompletableFuture<RdmaBuffer>();
    steps.call(
        new RemoteCall.Borrow(gpu, lanes * chunkBytes, lent),
        deadlineNanos,
        result ->
            lent.completeExceptionally(
                result instanceof RdmaResult.Failed failed
                    ? new TransportException(Failures.faultOf(failed), failed.message())
                    : new TransportException(
                        Fault.TRANSPORT_ERROR, "the GPU's node lent no window")));
    return lent.thenApply(
        window -> {
          returns.add(() -> giveBack(window));
          return window;
        });
  }

  private void giveBack(RdmaBuffer window) {
    try {
      steps.call(
          new RemoteCall.Release(window),
          pooledMemory.node().clock().nanoTime() + RETURN_TIMEOUT.toNanos(),
          _ -> {});
    } catch (TransportException refused) {
      // The window's lease will free it.
    }
  }

  /**
   * Moves one chunk at a time through the lane's part of the windows, until none is left or any
   * lane has failed.
   */
  private final class Lane {
    private final @Nullable RdmaBuffer from;
    private final @Nullable RdmaBuffer to;
    private final CompletableFuture<Done> ended = new CompletableFuture<>();

    Lane(@Nullable RdmaBuffer from, @Nullable RdmaBuffer to) {
      this.from = from;
      this.to = to;
    }

    CompletableFuture<Done> start() {
      nextChunk();
      return ended;
    }

    private void nextChunk() {
      List<Spans.Span> chunk = spans.cut(chunkBytes);
      if (chunk.isEmpty()) {
        ended.complete(Done.done());
        return;
      }
      List<RdmaOp> in = new ArrayList<>();
      List<RdmaOp> across = new ArrayList<>();
      List<RdmaOp> out = new ArrayList<>();
      long at = 0;
      for (Spans.Span span : chunk) {
        RdmaBuffer source = RdmaInternals.buffer(span.source());
        RdmaBuffer target = RdmaInternals.buffer(span.target());
        RdmaBuffer near = from == null ? source : from.slice(at, span.size());
        RdmaBuffer far = to == null ? target : to.slice(at, span.size());
        if (from != null) {
          in.add(RdmaOp.put(source, near));
        }
        across.add(writes ? RdmaOp.put(near, far) : RdmaOp.get(near, far));
        if (to != null) {
          out.add(RdmaOp.put(far, target));
        }
        at += span.size();
      }
      step(
          in,
          false,
          _ ->
              step(
                  across,
                  to == null,
                  over -> {
                    transport = over;
                    step(out, true, _ -> nextChunk());
                  }));
    }

    /** {@code then} is given the step's transport. */
    private void step(List<RdmaOp> parts, boolean changesTarget, Consumer<String> then) {
      if (failure.get() != null) {
        ended.complete(Done.done());
      } else if (parts.isEmpty()) {
        then.accept(transport);
      } else {
        steps.runBy(
            parts.size() == 1 ? parts.getFirst() : RdmaOp.batch(parts),
            deadlineNanos,
            result -> {
              if (changesTarget && Failures.touched(result)) {
                touched = true;
              }
              switch (result) {
                case RdmaResult.Completed completed -> then.accept(completed.transport());
                case RdmaResult.Failed failed -> {
                  failure.compareAndSet(null, stepFailure(failed));
                  ended.complete(Done.done());
                }
              }
            });
      }
    }
  }
}
