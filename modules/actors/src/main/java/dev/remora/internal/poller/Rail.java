package dev.remora.internal.poller;

import dev.remora.internal.transport.memory.NicPair;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * One of several ways to a peer that fail apart, with what is known of its speed. Its {@link
 * TransferPath} carries its transfers. Thread-safe.
 */
public final class Rail {
  private static final long SAMPLE_BYTES = 1 << 20;

  /** How much the earlier samples still count after each new one. */
  private static final double DECAY = 0.875;

  /** A rail that is too slow to be picked gets no new sample, so its speed is forgotten. */
  private static final long SPEED_EXPIRY_NANOS = TimeUnit.SECONDS.toNanos(10);

  public final int number;
  public final TransferPath path;
  private final LongAdder transferred;
  private volatile boolean up;
  private volatile int rank;
  private volatile NicPair nics = NicPair.MAIN;
  private volatile long roundTripNanos;

  // Written under this object's lock.
  private volatile long queuedBytes;
  private volatile int queuedTransfers;
  private volatile double bytesPerNano;
  private volatile long sampledNanos;
  private long sampleStartNanos;
  private long sampleBytes;
  private double recentBytes;
  private double recentNanos;

  /** {@code transferred} is given the bytes of each transfer that completes. */
  public Rail(int number, TransferPath path, LongAdder transferred) {
    this.number = number;
    this.path = path;
    this.transferred = transferred;
  }

  public boolean isUp() {
    return up;
  }

  public void setUp(boolean value) {
    up = value;
  }

  /** Its transport's place among the node's, of which the fastest has zero. */
  public int rank() {
    return rank;
  }

  public NicPair nics() {
    return nics;
  }

  /** Describes its new link. What was measured on another transport no longer holds. */
  public synchronized void setLink(int transportRank, NicPair between) {
    if (transportRank != rank) {
      roundTripNanos = 0;
      bytesPerNano = 0;
    }
    rank = transportRank;
    nics = between;
  }

  /** The shortest round trip that has been seen, or zero. */
  public long roundTripNanos() {
    return roundTripNanos;
  }

  /** Longer round trips have waited behind transfers, which {@link #nanosFor} counts apart. */
  public void onRoundTrip(long nanos) {
    if (roundTripNanos == 0 || nanos < roundTripNanos) {
      roundTripNanos = Math.max(1, nanos);
    }
  }

  public boolean hasTransfers() {
    return queuedTransfers > 0;
  }

  public synchronized void onQueued(long bytes, long nowNanos) {
    if (queuedTransfers == 0) {
      // Time without work says nothing of the speed.
      sampleStartNanos += nowNanos;
    }
    queuedTransfers = queuedTransfers + 1;
    queuedBytes = queuedBytes + bytes;
  }

  /** Undoes {@link #onQueued} for a transfer that never came to the path. The sample goes on. */
  public synchronized void onWithdrawn(long bytes, long nowNanos) {
    queuedTransfers = queuedTransfers - 1;
    queuedBytes = queuedBytes - bytes;
    if (queuedTransfers == 0) {
      sampleStartNanos -= nowNanos;
    }
  }

  public synchronized void onEnded(long bytes, boolean completed, long nowNanos) {
    sampleBytes += completed ? bytes : 0;
    if (completed) {
      transferred.add(bytes);
    }
    if (sampleBytes >= SAMPLE_BYTES) {
      // Completions come in bursts, whose speeds would swamp a mean of speeds.
      double kept = speed(nowNanos) == 0 ? 0 : DECAY;
      recentBytes = kept * recentBytes + sampleBytes;
      recentNanos = kept * recentNanos + Math.max(1, nowNanos - sampleStartNanos);
      bytesPerNano = recentBytes / recentNanos;
      sampledNanos = nowNanos;
    }
    if (sampleBytes >= SAMPLE_BYTES || !completed) {
      sampleBytes = 0;
      sampleStartNanos = nowNanos;
    }
    onWithdrawn(bytes, nowNanos);
  }

  /** Bytes a nanosecond, or zero if that is not known. */
  double speed(long nowNanos) {
    return nowNanos - sampledNanos > SPEED_EXPIRY_NANOS ? 0 : bytesPerNano;
  }

  /**
   * About when a further transfer would end. A rail of unknown speed is taken to be the fastest
   * while it is idle, and to be slow once it has work, so that it is tried with little.
   */
  double nanosFor(long bytes, double bestSpeed, long nowNanos) {
    double known = speed(nowNanos);
    long queued = queuedBytes;
    double nanos = known > 0 ? (queued + bytes) / known : (16.0 * queued + bytes) / bestSpeed;
    return roundTripNanos + nanos;
  }
}
