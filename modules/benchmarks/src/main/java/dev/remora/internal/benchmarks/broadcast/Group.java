package dev.remora.internal.benchmarks.broadcast;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.benchmarks.pair.Hub;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorSystem;

/** The source's node and the receivers' JVMs, each with one region. Its methods block. */
final class Group {
  static final long BYTES = 256 << 20;

  private final Hub hub;
  private final Bridge bridge;
  private final List<RegionPair> regions = new ArrayList<>();

  Group(Hub hub, Bridge bridge) {
    this.hub = hub;
    this.bridge = bridge;
    NodePair.checkMemoryFor(BYTES, 2 * Bridge.NODES.size());
    for (NodePair pair : hub.start(Bridge.RECEIVERS.stream().map(bridge::placement).toList())) {
      regions.add(regions.isEmpty() ? pair.allocate(BYTES) : any().withRemoteOn(pair));
    }
  }

  ActorSystem<?> system() {
    return any().nodes().system();
  }

  Rdma rdma() {
    return any().nodes().rdma();
  }

  RdmaBuffer source() {
    return any().ownBuffer();
  }

  /** The source's region and that receiver's. */
  RegionPair regionsOf(int receiver) {
    return regions.get(receiver - 1);
  }

  /** Waits for a stage that ends by itself. */
  <T> T await(CompletionStage<T> stage) {
    return any().nodes().await(stage);
  }

  /** Gives the source new contents. */
  void prepare() {
    // Heap arrays are filled much faster than segments without the optimizing compiler.
    long[] words = new long[1 << 16];
    var random = new SplittableRandom();
    MemorySegment part = MemorySegment.ofArray(words);
    for (long at = 0; at < BYTES; at += part.byteSize()) {
      Arrays.setAll(words, _ -> random.nextLong());
      any().own().asSlice(at).copyFrom(part);
    }
  }

  /** Throws unless those receivers have the source's CRC-32. Remora itself uses another code. */
  void check(List<Integer> receivers) {
    long expected = Contents.crc32(any().own());
    for (int receiver : receivers) {
      long found = regionsOf(receiver).remoteCrc32();
      if (found != expected) {
        throw new Mismatch(
            "mismatch: the CRC-32 of receiver %d is %08x, but that of the source is %08x"
                .formatted(receiver, found, expected));
      }
    }
  }

  /** Sends its JVM a SIGKILL. */
  void kill(int receiver) {
    regionsOf(receiver).nodes().close();
  }

  /** Takes a killed receiver out of the cluster. */
  void down(int receiver) {
    hub.down(regionsOf(receiver).nodes());
  }

  /** Starts a new JVM in the place of one that is down. */
  void replace(int receiver) {
    NodePair pair = hub.start(List.of(bridge.placement(receiver))).getFirst();
    regions.set(receiver - 1, any().withRemoteOn(pair));
  }

  private RegionPair any() {
    return regions.getFirst();
  }
}
