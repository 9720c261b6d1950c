package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.pekko.util.ByteString;

/**
 * Serves {@code offer}, {@code read} and {@code write}. Thread-safe.
 *
 * <p>A region goes back to the pool only when nothing can touch it: this node runs each read and
 * write itself, so a result proves that the transfer has stopped, and an offer is a grant of its
 * own that is revoked first.
 */
public record HeapTransfers(PooledMemory pooledMemory, Runner runner) {

  public CompletableFuture<RdmaBuffer> offer(ByteString bytes, Duration lease) {
    return pooledMemory
        .take(bytes.size())
        .thenCompose(
            region ->
                pooledMemory.lend(
                    region,
                    region.segment().asSlice(0, bytes.size()).asReadOnly(),
                    lease,
                    () -> HeapCopies.copy(bytes, region.segment())));
  }

  public CompletableFuture<ByteString> read(RdmaBuffer source, Duration timeout) {
    long start = pooledMemory.node().clock().nanoTime();
    long size = source.size();
    if (size > HeapCopies.MAX_BYTES) {
      throw new TransportException(
          Fault.INVALID,
          "a ByteString holds %d bytes, but the source has %d; read slices, or get it into a region"
              .formatted(HeapCopies.MAX_BYTES, size));
    }
    return pooledMemory
        .take(size)
        .thenCompose(
            region ->
                get(RdmaOp.get(source, region.buffer()).withTimeout(timeout), start)
                    // The array is zeroed while the get runs. The combination waits for both, even
                    // if one fails.
                    .thenCombineAsync(
                        CompletableFuture.supplyAsync(
                            () -> HeapCopies.newArray(size), pooledMemory.copier()),
                        (_, array) -> toHeap(region, array),
                        pooledMemory.copier())
                    .whenComplete((_, _) -> pooledMemory.pool().giveBack(region)));
  }

  public CompletableFuture<RdmaResult.Completed> write(
      ByteString bytes, RdmaBuffer target, Duration timeout) {
    long start = pooledMemory.node().clock().nanoTime();
    if (bytes.size() > target.size()) {
      throw new TransportException(
          Fault.INVALID,
          "there are %d bytes to write, but the target has only %d"
              .formatted(bytes.size(), target.size()));
    }
    return pooledMemory
        .take(bytes.size())
        .thenComposeAsync(
            region -> {
              pooledMemory.unlessShutDown(() -> HeapCopies.copy(bytes, region.segment()));
              return run(
                      RdmaOp.put(region.buffer().slice(0, bytes.size()), target)
                          .withTimeout(timeout),
                      start,
                      failed -> failed)
                  .whenComplete((_, _) -> pooledMemory.pool().giveBack(region));
            },
            pooledMemory.copier());
  }

  private ByteString toHeap(Region region, byte[] array) {
    pooledMemory.unlessShutDown(() -> HeapCopies.toHeap(region.segment(), array));
    return ByteString.fromArrayUnsafe(array);
  }

  /** A failed get is always {@code NOT_APPLIED}: its caller never sees the pooled region. */
  private CompletableFuture<RdmaResult.Completed> get(RdmaOp get, long startNanos) {
    return run(get, startNanos, failed -> Failures.withOutcome(failed, false));
  }

  private CompletableFuture<RdmaResult.Completed> run(
      RdmaOp op, long startNanos, UnaryOperator<RdmaResult.Failed> report) {
    var promise = new CompletableFuture<RdmaResult.Completed>();
    runner.run(
        op,
        startNanos,
        result ->
            Promises.complete(
                promise,
                result instanceof RdmaResult.Failed failed ? report.apply(failed) : result));
    return promise;
  }
}
