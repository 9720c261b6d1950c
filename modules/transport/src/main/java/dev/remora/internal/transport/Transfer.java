package dev.remora.internal.transport;

import org.jspecify.annotations.Nullable;

/**
 * A move of any number of bytes between a local and a remote grant, with a deadline.
 *
 * <p>The creator has checked the local range, and holds the local grant until exactly one of {@link
 * #onCompleted} and {@link #onFailed} has been called, by the owner of its {@link TransferQueue}.
 */
public abstract class Transfer {
  final Direction direction;
  final Grant local;
  final long localOffset;
  final GrantRef remote;
  final long remoteOffset;
  final long length;
  final long deadlineNanos;

  // The rest belongs to the queue.
  boolean lastChunkFirst;
  boolean admitted;
  long bytesCut;
  long bytesDone;
  int chunksInFlight;
  boolean touched;
  boolean ended;
  @Nullable Fault fault;
  String detail = "";
  @Nullable Transfer older;
  @Nullable Transfer newer;

  /** Offsets count from the start of each grant; the deadline is a {@link System#nanoTime()}. */
  protected Transfer(
      Direction direction,
      Grant local,
      long localOffset,
      GrantRef remote,
      long remoteOffset,
      long length,
      long deadlineNanos) {
    this.direction = direction;
    this.local = local;
    this.localOffset = localOffset;
    this.remote = remote;
    this.remoteOffset = remoteOffset;
    this.length = length;
    this.deadlineNanos = deadlineNanos;
  }

  /** Moves the chunks from the end backwards, as a copy onto a later, overlapping range must. */
  public final void moveLastChunkFirst() {
    lastChunkFirst = true;
  }

  public final long deadlineNanos() {
    return deadlineNanos;
  }

  /** All bytes are in the target's memory. */
  protected abstract void onCompleted(String transport);

  /**
   * The transfer failed, and its local end will not be touched again.
   *
   * @param touched false only if the target is unchanged and will stay so
   */
  protected abstract void onFailed(Fault fault, String detail, boolean touched);
}
