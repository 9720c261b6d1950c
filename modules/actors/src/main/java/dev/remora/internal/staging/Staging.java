package dev.remora.internal.staging;

import static dev.remora.RdmaInternals.actionOf;
import static java.util.Objects.requireNonNull;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.cuda.Cuda;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.pekko.Done;

/**
 * Sends each of this node's operations on GPU memory directly or through host memory, and keeps
 * staged sends in order with the other sends to their inbox.
 */
public final class Staging {
  /**
   * The most operations for one peer or inbox that hold windows at once. More would only wait for
   * the same links.
   */
  private static final int WINDOWS = 8;

  private final PooledMemory pooledMemory;
  private final Steps steps;
  private final KeyedSemaphore moves;
  private final KeyedSemaphore sends;
  private final KeyedSemaphore sendWindows;
  private final AtomicInteger open = new AtomicInteger();

  public Staging(PooledMemory pooledMemory, Steps steps) {
    this.pooledMemory = pooledMemory;
    this.steps = steps;
    moves = semaphore(WINDOWS);
    sends = semaphore(1);
    sendWindows = semaphore(WINDOWS);
  }

  private KeyedSemaphore semaphore(int permits) {
    Node node = pooledMemory.node();
    return new KeyedSemaphore(
        permits, node.settings().limits().backlog(), pooledMemory.copier(), node.clock());
  }

  /**
   * Whether a checked action of this node must go through {@link #start}, and not straight to its
   * path.
   */
  public boolean takes(Action action) {
    return GpuEnds.haveGpu(action)
        || (action instanceof Action.Send send && sends.isInUse(send.inbox().number()));
  }

  /**
   * Starts an operation. {@code far} is the node at its other end, which may be this one, and
   * {@code writes} says whether that end is the target. Throws if a local end is stale.
   */
  public void start(
      RdmaOp op, NodeId far, boolean writes, long deadline, Consumer<RdmaResult> onResult) {
    var pins = new Pins(pooledMemory.node());
    RdmaOp pinned;
    try {
      pinned = new PinnedEnds(pooledMemory.node(), pins).pin(op);
    } catch (TransportException refused) {
      pins.release();
      throw refused;
    }
    open.incrementAndGet();
    dispatch(
        pinned,
        far,
        writes,
        deadline,
        result -> {
          pins.release();
          open.decrementAndGet();
          onResult.accept(result);
        });
  }

  public boolean isIdle() {
    return open.get() == 0;
  }

  private void dispatch(
      RdmaOp op, NodeId far, boolean writes, long deadline, Consumer<RdmaResult> onResult) {
    switch (actionOf(op)) {
      case Action.Send send -> send(op, send, deadline, onResult);
      case Action _ when pooledMemory.node().is(far) -> steps.post(op, deadline, onResult);
      // Only the path knows whether its link reaches GPU memory. If not, stage() is called.
      case Action move when GpuEnds.of(move).direct() ->
          steps.post(op, deadline, writes ? onResult : afterFlush(onResult));
      default -> stage(op, far, writes, deadline, onResult);
    }
  }

  /** Flushes on another thread, because a flush blocks and the result comes on a polling thread. */
  private Consumer<RdmaResult> afterFlush(Consumer<RdmaResult> onResult) {
    return !Cuda.needsFlush()
        ? onResult
        : result ->
            pooledMemory
                .copier()
                .execute(
                    () -> {
                      Cuda.flushNicWrites();
                      onResult.accept(result);
                    });
  }

  public void stage(
      RdmaOp op, NodeId far, boolean writes, long deadline, Consumer<RdmaResult> onResult) {
    var _ =
        moves
            .withPermit(
                far.incarnation(),
                deadline,
                () -> new StagedMove(pooledMemory, steps, op, writes, deadline).run())
            .exceptionally(thrown -> Failures.refused(op, TransportException.from(thrown)))
            .thenAccept(onResult);
  }

  /** The next send to the inbox may start once this one is on its path. */
  private void send(RdmaOp op, Action.Send send, long deadline, Consumer<RdmaResult> onResult) {
    long inbox = send.inbox().number();
    Handle source = send.source();
    var _ =
        sends
            .withPermit(
                inbox,
                deadline,
                () -> {
                  if (source != null && source.isGpu()) {
                    return windowFor(source, inbox, deadline)
                        .thenCompose(window -> sendThrough(window, op, send, deadline, onResult));
                  }
                  steps.post(op, deadline, onResult);
                  return Stages.done();
                })
            .whenComplete(
                (_, thrown) -> {
                  if (thrown != null) {
                    onResult.accept(Failures.refused(op, TransportException.from(thrown)));
                  }
                });
  }

  /** A send keeps its window while it waits for a receive. */
  private CompletableFuture<PooledMemory.Window> windowFor(
      Handle source, long inbox, long deadline) {
    return sendWindows
        .acquire(inbox, deadline)
        .thenCompose(
            _ ->
                Stages.done()
                    .thenCompose(_ -> pooledMemory.window(source, source.size()))
                    .whenComplete(
                        (_, failure) -> {
                          if (failure != null) {
                            sendWindows.release(inbox);
                          }
                        })
                    .thenApply(
                        window ->
                            new PooledMemory.Window(
                                window.buffer(),
                                window.memory(),
                                () -> {
                                  window.giveBack().run();
                                  sendWindows.release(inbox);
                                })));
  }

  private CompletableFuture<Done> sendThrough(
      PooledMemory.Window window,
      RdmaOp op,
      Action.Send send,
      long deadline,
      Consumer<RdmaResult> onResult) {
    Handle source = requireNonNull(send.source());
    RdmaBuffer copy = window.buffer().slice(0, source.size());
    RdmaOp.Send plain = RdmaOp.send(copy, RdmaInternals.inbox(send.inbox())).withTag(op.tag());
    var posted = new CompletableFuture<Done>();
    steps.runBy(
        RdmaOp.put(RdmaInternals.buffer(source), copy),
        deadline,
        copied -> {
          if (copied instanceof RdmaResult.Failed failed) {
            window.giveBack().run();
            posted.completeExceptionally(StagedMove.stepFailure(failed));
            return;
          }
          steps.post(
              send.immediate().isPresent()
                  ? plain.withImmediate(send.immediate().getAsInt())
                  : plain,
              deadline,
              sent -> {
                window.giveBack().run();
                onResult.accept(
                    sent instanceof RdmaResult.Completed completed
                        ? RdmaInternals.staged(completed)
                        : sent);
              });
          posted.complete(Done.done());
        });
    return posted;
  }
}
