package dev.remora.it.fault;

import static java.util.concurrent.CompletableFuture.completedStage;

import dev.remora.Grant;
import dev.remora.Rdma;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** A node's regions, by the numbers that the driver gave them. */
final class NodeMemory {
  /** The arena is null if the region was allocated. */
  private record Held(RdmaRegion region, MemorySegment segment, Arena arena) {}

  private final Rdma rdma;
  private final Map<Long, Held> regions = new ConcurrentHashMap<>();

  NodeMemory(Rdma rdma) {
    this.rdma = rdma;
  }

  /** Reads and fills are done on return, so a later release cannot overtake them. */
  CompletionStage<?> perform(String verb, Words words) {
    long number = words.number();
    Held held = regions.get(number);
    return switch (verb) {
      case "create" -> create(number, words.flag(), words.number(), words.number());
      case "share" -> held.region.share(grant(words)).thenApply(Words::of);
      case "revoke" -> held.region.revoke(words.buffer());
      case "hand-over" -> held.region.handOver(Duration.ofHours(1)).thenApply(Words::of);
      case "release" -> held.region.release().thenApply(_ -> seal(held));
      case "seal" -> completedStage(seal(held));
      case "fill" -> {
        Bytes.fill(held.segment.asSlice(words.number(), words.number()), words.number());
        yield completedStage("");
      }
      case "sum" ->
          completedStage(
              Contents.checksum(
                  held.segment, words.number(), words.number(), words.number(), words.number()));
      case "drop" -> {
        regions.remove(number);
        if (held.arena != null) {
          held.arena.close();
        }
        yield completedStage("");
      }
      default -> throw new IllegalArgumentException(verb);
    };
  }

  /** Answers with the handle, and the checksum from before the region was filled. */
  @SuppressWarnings("MustBeClosedChecker") // The arena is closed when the region is dropped.
  private CompletionStage<String> create(long number, boolean registered, long size, long seed) {
    Arena arena = registered ? Arena.ofShared() : null;
    MemorySegment own = registered ? arena.allocate(size) : null;
    return (registered ? rdma.register(own) : rdma.allocate(size))
        .thenApply(
            region -> {
              MemorySegment segment = registered ? own : region.segment();
              long fresh = Contents.checksum(segment, 0, 0, 0, size);
              Bytes.fill(segment, seed);
              regions.put(number, new Held(region, segment, arena));
              return Words.of(region.buffer()) + " " + fresh;
            });
  }

  private static Grant grant(Words words) {
    Grant access = words.flag() ? Grant.readOnly() : Grant.readWrite();
    Grant grant = access.withRange(words.number(), words.number());
    long leaseNanos = words.number();
    return leaseNanos == 0 ? grant : grant.withLease(Duration.ofNanos(leaseNanos));
  }

  /** Overwrites released memory, so that a late read shows as well as a late write. */
  private static String seal(Held held) {
    if (held.arena != null) {
      Bytes.fill(held.segment, Contents.SEAL);
    }
    return "";
  }
}
