package dev.remora.internal.endpoint.node;

import dev.remora.RdmaRegion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The bytes of one put. They are freed when neither a name nor a session holds them. Thread-safe.
 */
final class Value {
  private final CompletableFuture<RdmaRegion> region;
  private final long size;
  private final AtomicInteger holders = new AtomicInteger(1);

  Value(CompletableFuture<RdmaRegion> region, long size) {
    this.region = region;
    this.size = size;
  }

  CompletableFuture<RdmaRegion> region() {
    return region;
  }

  long size() {
    return size;
  }

  /** Only a holder may call this. */
  Value hold() {
    holders.incrementAndGet();
    return this;
  }

  void release() {
    if (holders.decrementAndGet() == 0) {
      var _ = region.thenAccept(RdmaRegion::release);
    }
  }
}
