package dev.remora.internal.shm;

import dev.remora.internal.transport.local.CopyingLink;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sender's end of a {@link Ring}. A send is done when the owner has counted it as delivered.
 */
final class RingLink implements Link {
  /** A message up to this size is published whole, so its sender never holds up a receive. */
  static final long SLICE_BYTES = Ring.CAPACITY / 4;

  private static final int MAX_QUEUED = 256;

  private final Link lane;
  private final Ring ring;
  private final Bell bell;
  private final int maxBytes;
  private final Deque<Chunk> unsent = new ArrayDeque<>();
  private final Deque<Chunk> sent = new ArrayDeque<>();
  private long written;
  private long reported;

  /** Of the first unsent chunk. */
  private long copied;

  /** Whether the source of the first unsent chunk has gone bad. */
  private boolean badSource;

  private @Nullable String failure;
  private boolean closed;

  /** {@code lane} is the connection's other link, whose failure is this one's too. */
  RingLink(Link lane, Ring ring, Bell bell, int maxBytes) {
    this.lane = lane;
    this.ring = ring;
    this.bell = bell;
    this.maxBytes = maxBytes;
  }

  @Override
  public String transport() {
    return ShmDevice.TRANSPORT;
  }

  @Override
  public long chunkBytes() {
    return lane.chunkBytes();
  }

  @Override
  public boolean hasRoom() {
    return unsent.size() + sent.size() < MAX_QUEUED;
  }

  @Override
  public void post(Chunk chunk) {
    unsent.add(chunk);
  }

  @Override
  public int progress(Completions completions) {
    if (failure() != null) {
      return 0;
    }
    int count = reportDelivered(completions);
    long limit = written + CopyingLink.SLICE_BYTES;
    while (!unsent.isEmpty()
        && written < limit
        && failure == null
        && step(unsent.element(), completions)) {
      count++;
    }
    return count;
  }

  private int reportDelivered(Completions completions) {
    int count = sent.isEmpty() ? 0 : Math.clamp(ring.delivered() - reported, 0, sent.size());
    for (int i = 0; i < count; i++) {
      reported++;
      completions.onChunk(sent.remove(), ChunkStatus.DONE, true);
    }
    return count;
  }

  /** False if the chunk must wait for the owner. */
  private boolean step(Chunk chunk, Completions completions) {
    boolean tooLong = chunk.length() > maxBytes;
    if (!tooLong && !badSource) {
      try {
        badSource = copied == 0 && !MemoryFaults.hasUsableLocalEnd(chunk);
        if (!badSource) {
          return writeSlice(chunk);
        }
      } catch (IllegalStateException | WrongThreadException | InternalError closedOrTruncated) {
        badSource = true;
      }
    }
    if (!sent.isEmpty()) {
      return false; // Sends are reported in order.
    }
    if (copied > 0) {
      // Nothing can follow half a message. The sends before it have been delivered.
      failure = "a registered segment was closed or truncated in the middle of a send";
    }
    badSource = false;
    completions.onChunk(
        unsent.remove(), tooLong ? ChunkStatus.TOO_LONG : ChunkStatus.BAD_MEMORY, false);
    return true;
  }

  private boolean writeSlice(Chunk chunk) {
    long length = Math.min(chunk.length() - copied, SLICE_BYTES);
    long start = written + (copied == 0 ? Ring.HEADER_BYTES : 0);
    long end = start + Ring.padded(length);
    if (end - ring.consumed() > Ring.CAPACITY) {
      return false;
    }
    if (copied == 0) {
      ring.putHeader(written, (int) chunk.length(), chunk.immediate());
    }
    ring.put(start, chunk.local().memory(), chunk.localOffset() + copied, length);
    copied += length;
    if (copied == chunk.length()) {
      copied = 0;
      sent.add(unsent.remove());
    }
    written = end;
    if (ring.setWritten(end)) {
      bell.ringPeer();
    }
    return true;
  }

  @Override
  public void arm(Runnable wake) {
    bell.setWake(wake);
    if (!closed) {
      ring.setSenderSleeps();
    }
  }

  @Override
  public @Nullable String failure() {
    if (failure == null) {
      failure = lane.failure();
    }
    if (failure == null && bell.isCutOff()) {
      failure = "the peer has exited, or a shared-memory device has been closed";
    }
    return failure;
  }

  @Override
  public String state() {
    return failure() == null ? "RTS" : "ERR";
  }

  @Override
  public void close(Completions completions) {
    if (closed) {
      return;
    }
    closed = true;
    // With a failure set, nothing reads the mapping again.
    failure = Objects.requireNonNullElse(failure, "the link is closed");
    boolean badReceive = ring.metBadReceive();
    ring.hangUp();
    bell.ringPeer();
    bell.close();
    reportDelivered(completions);
    ring.unmap();
    Deque<Chunk> oldest = sent.isEmpty() ? unsent : sent;
    if (badReceive && !oldest.isEmpty()) {
      completions.onChunk(oldest.remove(), ChunkStatus.BAD_MEMORY, false);
    }
    // An owner that met a bad receive has read nothing behind it.
    while (!sent.isEmpty()) {
      completions.onChunk(
          sent.remove(), badReceive ? ChunkStatus.NOT_RUN : ChunkStatus.LOST, !badReceive);
    }
    // A message that is cut short is never delivered.
    while (!unsent.isEmpty()) {
      completions.onChunk(unsent.remove(), ChunkStatus.NOT_RUN, false);
    }
  }
}
