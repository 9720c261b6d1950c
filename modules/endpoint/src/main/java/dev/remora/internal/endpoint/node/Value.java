package dev.remora.internal.endpoint.node;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.RegionOptions;
import dev.remora.internal.endpoint.Problem;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The bytes of one copy, in one region or several. They are freed when nothing holds them.
 * Thread-safe.
 */
final class Value {
  /** So a value has few parts, and little room to spare. */
  private static final int GROWTH_DIVISOR = 8;

  private static final int MOST_FIRST_PARTS = 16;
  private static final long LEAST_PART_BYTES = 16 << 20;

  /** A range of one region. */
  record Span(RdmaBuffer buffer, MemorySegment bytes) {}

  private record Part(long offset, long size, CompletableFuture<RdmaRegion> region) {
    long end() {
      return offset + size;
    }

    void release() {
      var _ = region.thenAccept(RdmaRegion::release);
    }
  }

  private final Capacity capacity;
  private final List<Part> parts = new CopyOnWriteArrayList<>();
  private final AtomicInteger holders = new AtomicInteger(1);
  private volatile long size;

  Value(Capacity capacity) {
    this.capacity = capacity;
  }

  /**
   * A value of that size, or throws at once if the node is full. The kernel takes longer to clear
   * new pages than a transfer takes to fill them, so its first parts are ready before the last.
   */
  static Value inParts(Capacity capacity, long bytes) {
    long count = Math.clamp(bytes / LEAST_PART_BYTES, 1, MOST_FIRST_PARTS);
    long each = bytes / count / LEAST_PART_BYTES * LEAST_PART_BYTES;
    List<Long> sizes = new ArrayList<>(Collections.nCopies((int) count - 1, each));
    sizes.add(bytes - (count - 1) * each);
    List<CompletableFuture<RdmaRegion>> regions = capacity.allocateInTurn(sizes);
    var value = new Value(capacity);
    for (int i = 0; i < count; i++) {
      value.parts.add(new Part(i * each, sizes.get(i), regions.get(i)));
    }
    value.size = bytes;
    return value;
  }

  long size() {
    return size;
  }

  /**
   * Makes it at least so large, or throws at once if the node is full. One thread at a time may
   * call it.
   */
  Value growTo(long bytes) {
    long room = parts.isEmpty() ? 0 : parts.getLast().end();
    if (parts.isEmpty() || bytes > room) {
      long more = Math.max(bytes - room, Math.min(room / GROWTH_DIVISOR, capacity.free()));
      parts.add(new Part(room, more, capacity.allocate(more, RegionOptions.defaults())));
    }
    size = Math.max(size, bytes);
    return this;
  }

  /**
   * Gives back the room to spare, if there is room to copy the last part. Blocks, and nothing else
   * may use the value meanwhile.
   */
  void trim() {
    Part last = parts.getLast();
    long used = size - last.offset;
    if (used < last.size) {
      try {
        var exact = new Part(last.offset, used, capacity.allocate(used, RegionOptions.defaults()));
        exact.region.join().segment().copyFrom(last.region.join().segment().asSlice(0, used));
        parts.set(parts.size() - 1, exact);
        last.release();
      } catch (Problem | CompletionException full) {
        // It stays as it is.
      }
    }
  }

  /** The memory of that range, in at least one span. */
  CompletableFuture<List<Span>> spans(long offset, long length) {
    List<Part> touched =
        length == 0
            ? List.of(parts.getFirst())
            : parts.stream()
                .filter(it -> it.offset < offset + length && it.end() > offset)
                .toList();
    return CompletableFuture.allOf(
            touched.stream().map(Part::region).toArray(CompletableFuture<?>[]::new))
        .thenApply(
            _ ->
                touched.stream()
                    .map(
                        part -> {
                          long from = Math.clamp(offset - part.offset, 0, part.size);
                          long bytes = Math.min(offset + length - part.offset, part.size) - from;
                          RdmaRegion region = part.region.join();
                          return new Span(
                              region.buffer().slice(from, bytes),
                              region.segment().asSlice(from, bytes));
                        })
                    .toList());
  }

  /** Only a holder may call this. */
  Value hold() {
    holders.incrementAndGet();
    return this;
  }

  void release() {
    if (holders.decrementAndGet() == 0) {
      parts.forEach(Part::release);
    }
  }
}
