package dev.remora.internal.verbs.rc;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import org.jspecify.annotations.Nullable;

/**
 * A link of two queue pairs: one for reads, and one for writes and atomics. On a single queue pair,
 * each write behind a read needs a fence, and so waits for a round trip; see {@link SendRing}.
 *
 * <p>When one of the two fails, the other finishes what it holds before the link fails. So a
 * refusal leaves no neighbour's outcome unknown.
 */
public final class SplitLink implements Link {
  private final RcLink writes;
  private final RcLink reads;

  /** Whether the last chunk went to {@code reads}. A fenced chunk must follow it there. */
  private boolean lastWasRead;

  SplitLink(RcLink writes, RcLink reads) {
    this.writes = writes;
    this.reads = reads;
  }

  @Override
  public String transport() {
    return writes.transport();
  }

  @Override
  public long chunkBytes() {
    return writes.chunkBytes();
  }

  @Override
  public Abilities abilities() {
    // A device that is short of memory may have given the second queue pair fewer entries.
    return writes.abilities().ranges() <= reads.abilities().ranges()
        ? writes.abilities()
        : reads.abilities();
  }

  @Override
  public boolean wasRefused() {
    return writes.wasRefused() || reads.wasRefused();
  }

  public int mtuBytes() {
    return writes.mtuBytes();
  }

  @Override
  public boolean hasRoom() {
    return writes.hasRoom() && reads.hasRoom();
  }

  @Override
  public void post(Chunk chunk) {
    if (!chunk.isFenced()) {
      lastWasRead = SendRing.becomesRead(chunk) && !chunk.flushesWrites();
    }
    (lastWasRead ? reads : writes).post(chunk);
  }

  @Override
  public int progress(Completions completions) {
    return writes.progress(completions) + (reads.isBusy() ? reads.progress(completions) : 0);
  }

  @Override
  public void arm(Runnable wake) {
    if (failure() != null) {
      wake.run();
      return;
    }
    // A failed queue pair would wake the owner at once, again and again.
    if (writes.failure() == null) {
      writes.arm(wake);
    }
    if (reads.failure() == null) {
      reads.arm(wake);
    }
  }

  @Override
  public @Nullable String failure() {
    String failure = writes.failure() != null ? writes.failure() : reads.failure();
    return failure == null || writes.isBusy() || reads.isBusy() ? null : failure;
  }

  @Override
  public String state() {
    String state = writes.state();
    return state.equals("RTS") ? reads.state() : state;
  }

  @Override
  public void close(Completions completions) {
    writes.close(completions);
    reads.close(completions);
  }
}
