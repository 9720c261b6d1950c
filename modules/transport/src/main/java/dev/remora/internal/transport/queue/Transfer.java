package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.NicPair;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Verb;
import org.jspecify.annotations.Nullable;

/**
 * A checked write, read or atomic of any size, with a deadline.
 *
 * <p>The creator has checked the local ranges, and pins their grants until exactly one of the
 * {@code on} methods has been called, by the owner of its {@link TransferQueue}.
 */
public abstract class Transfer {
  final Verb verb;
  final Pieces pieces;
  final GrantRef remote;
  long operand;
  long update;
  final long deadlineNanos;
  boolean flushesWrites;

  // The rest belongs to the queue.
  /** The NICs of the link that the chunks go to, and the remote grant with the key for them. */
  NicPair nics = NicPair.MAIN;

  GrantRef keyedRemote;
  boolean lastChunkFirst;
  boolean admitted;

  /** The piece that the next chunk starts in, and how much of it has been cut off. */
  int piece;

  long bytesCut;

  /** The chunks that have been cut and are not done. */
  int chunksOpen;

  int chunksInFlight;
  long previous;
  boolean touched;
  boolean ended;
  boolean skipped;
  boolean outOfReach;
  @Nullable Fault fault;
  String detail = "";
  @Nullable Transfer older;
  @Nullable Transfer newer;

  /** Whether this transfer follows one that has not completed. */
  boolean waits;

  @Nullable Transfer follower;

  /** The deadline is on the clock of the queue's owner. An atomic has one piece of 8 bytes. */
  protected Transfer(Verb verb, Pieces pieces, GrantRef remote, long deadlineNanos) {
    this.verb = verb;
    this.pieces = pieces;
    this.remote = remote;
    keyedRemote = remote;
    this.deadlineNanos = deadlineNanos;
  }

  public final Verb verb() {
    return verb;
  }

  public final Pieces pieces() {
    return pieces;
  }

  public final GrantRef remote() {
    return remote;
  }

  /** Gives an atomic what it adds or expects, and what a compare-and-swap stores. */
  public final void setOperands(long newOperand, long newUpdate) {
    operand = newOperand;
    update = newUpdate;
  }

  public final void copyOperandsOf(Transfer other) {
    setOperands(other.operand, other.update);
  }

  /** Makes a read use the same queue pair as the link's writes, so that it cannot pass them. */
  public final void flushWrites() {
    flushesWrites = true;
  }

  /** Moves the chunks from the end backwards, as a copy onto a later, overlapping range must. */
  public final void moveLastChunkFirst() {
    lastChunkFirst = true;
  }

  /**
   * Runs this only if {@code leader} completes, and after it. Both are then added to one queue, the
   * leader first and with no pump between.
   */
  public final void follow(Transfer leader) {
    waits = true;
    leader.follower = this;
  }

  public final long deadlineNanos() {
    return deadlineNanos;
  }

  /** The first fault is the one that is reported. */
  final void recordFault(Fault cause, String message) {
    if (fault == null) {
      fault = cause;
      detail = message;
    }
  }

  final void reportFailure(Fault cause) {
    if (outOfReach) {
      onOutOfReach();
    } else if (skipped && !touched) {
      onSkipped();
    } else {
      onFailed(cause, detail, touched);
    }
  }

  /** Takes the keys for a link's NICs. Returns false if an end has none. */
  final boolean tryUse(NicPair ofLink) {
    if (!ofLink.equals(nics)) {
      if (!ofLink.serves(pieces, remote)) {
        return false;
      }
      nics = ofLink;
      keyedRemote = remote.on(ofLink.target());
    }
    return true;
  }

  final boolean isCut() {
    return piece == pieces.count();
  }

  final boolean isLong(long chunkBytes) {
    return verb.isMove() && !isCut() && pieces.bytes() > chunkBytes;
  }

  /** All bytes are in the target's memory. {@code previous} is an atomic's result. */
  protected abstract void onCompleted(String transport, long previous);

  /**
   * The transfer failed, and its local end will not be touched again.
   *
   * @param touched false only if the target is unchanged and will stay so
   */
  protected abstract void onFailed(Fault fault, String detail, boolean touched);

  /**
   * The transfer did not run, because the link cannot reach its atomic's word or its GPU memory.
   */
  protected abstract void onOutOfReach();

  /** The transfer did not run, because its leader did not complete. */
  protected abstract void onSkipped();
}
