package dev.remora.internal.broadcast;

import dev.remora.RdmaBuffer;
import dev.remora.internal.memory.Loan;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.wire.BroadcastMessage.Have;
import dev.remora.internal.wire.BroadcastMessage.Lack;
import dev.remora.internal.wire.BroadcastMessage.Urge;
import dev.remora.internal.wire.BroadcastMessage.Want;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.Done;

/**
 * The blocks of a publication that one buffer of this node has, and the nodes that wait for more.
 */
final class Copy {
  /** A want stands for so many blocks, which are announced as they come. */
  static final int WANTED_BLOCKS = 64;

  /** So many fit any frame of remoting. */
  private static final int MOST_CHECKSUMS = 4096;

  /** If all nodes behind a slow one raced this copy at once, all would move here. */
  private static final long PROBE_GAP_NANOS = Site.TICK.toNanos() * 5;

  private record Asker(NodeId node, long copy, int token) {}

  final Publication of;
  final long number;

  /**
   * Set when the publication has been withdrawn without its publisher. New fetches then do not find
   * the copy.
   */
  boolean hidden;

  private final Site site;
  private final Loan loan;
  private final int[] checksums;
  private final BitSet held = new BitSet();

  /** By the block that they wait for. */
  private final Map<Integer, Map<Asker, Want>> waiting = new HashMap<>();

  private int count;
  private long bytes;
  private long nextProbeNanos;
  private int unaskedTicks;
  private boolean retired;
  private boolean closed;

  Copy(Site site, Publication of, long number, Loan loan) {
    this.site = site;
    this.of = of;
    this.number = number;
    this.loan = loan;
    checksums = new int[of.blocks()];
    nextProbeNanos = site.nanoTime();
  }

  boolean isWhole() {
    return count == checksums.length;
  }

  boolean isClosed() {
    return closed;
  }

  long bytes() {
    return bytes;
  }

  /**
   * Completes when the copy has been closed, or its memory released, and no node reads it any more.
   */
  CompletableFuture<Done> ended() {
    return loan.ended();
  }

  RdmaBuffer slice(RdmaBuffer whole, int block) {
    return whole.slice(of.offsetOf(block), of.bytesOf(block));
  }

  /** The checksum that a source has announced, or that the block was found to have. */
  int checksum(int block) {
    return checksums[block];
  }

  void setChecksum(int block, int checksum) {
    checksums[block] = checksum;
  }

  void add(int block) {
    held.set(block);
    count++;
    bytes += of.bytesOf(block);
    Map<Asker, Want> woken = waiting.remove(block);
    if (woken != null) {
      woken.forEach((asker, want) -> announce(asker, want, block));
    }
  }

  void onWant(NodeId from, Want want) {
    unaskedTicks = 0;
    if (want.urge() == Urge.PROBE) {
      int[] available = available(want.first(), want.stride());
      boolean free = site.nanoTime() - nextProbeNanos >= 0;
      if (free && available.length >= Probes.LEAD) {
        nextProbeNanos = site.nanoTime() + PROBE_GAP_NANOS;
      }
      answer(from, want, want.first(), free ? available : new int[0]);
    } else {
      announce(new Asker(from, want.asker(), want.token()), want, want.first());
    }
  }

  /** Tells the asker of the blocks from {@code first} on, and keeps its want for the next one. */
  private void announce(Asker asker, Want want, int first) {
    int[] available = available(first, want.stride());
    int next = first + available.length * want.stride();
    if (next < Math.min(checksums.length, want.first() + WANTED_BLOCKS * want.stride())) {
      waiting.computeIfAbsent(next, _ -> new HashMap<>()).put(asker, want);
    }
    if (available.length > 0 || want.urge() == Urge.NOW) {
      answer(asker.node, want, first, available);
    }
  }

  /**
   * The publication has been withdrawn without its publisher, so nobody knows which fetches are
   * left. The copy closes once it is whole and none has asked it for a while.
   */
  void retire() {
    hidden = true;
    if (!retired) {
      retired = true;
      closeIfUnused();
    }
  }

  private void closeIfUnused() {
    if (isWhole() && ++unaskedTicks > site.ticks().connect()) {
      close();
    } else if (!closed) {
      site.after(Site.TICK, this::closeIfUnused);
    }
  }

  void close() {
    if (!closed) {
      closed = true;
      waiting
          .values()
          .forEach(
              all -> all.keySet().forEach(it -> site.send(it.node, new Lack(it.copy, it.token))));
      waiting.clear();
      loan.end().run();
    }
  }

  private int[] available(int first, int stride) {
    return IntStream.iterate(first, held::get, it -> it + stride)
        .limit(MOST_CHECKSUMS)
        .map(it -> checksums[it])
        .toArray();
  }

  private void answer(NodeId to, Want want, int first, int[] available) {
    site.send(to, new Have(want.asker(), want.token(), first, available, loan.buffer()));
  }
}
