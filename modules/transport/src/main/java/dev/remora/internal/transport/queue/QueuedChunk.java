package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Verb;

/** A chunk as its {@link TransferQueue} keeps it. */
final class QueuedChunk implements Chunk {
  Transfer transfer;
  int first;
  int count;

  /** Within the piece, if there is only one. */
  long offset;

  long length;
  boolean fenced;

  QueuedChunk(Transfer transfer) {
    this.transfer = transfer;
  }

  @Override
  public Verb verb() {
    return transfer.verb;
  }

  @Override
  public Pieces ofTransfer() {
    return transfer.pieces;
  }

  @Override
  public int first() {
    return first;
  }

  @Override
  public int pieces() {
    return count;
  }

  @Override
  public long localOffset(int piece) {
    return transfer.pieces.localOffset(first + piece) + offset;
  }

  @Override
  public GrantRef remote() {
    return transfer.keyedRemote;
  }

  @Override
  public Grant local(int piece) {
    return transfer.pieces.local(first + piece).on(transfer.nics.initiator());
  }

  @Override
  public long remoteOffset(int piece) {
    return transfer.pieces.remoteOffset(first + piece) + offset;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public long length(int piece) {
    return count == 1 ? length : transfer.pieces.length(first + piece);
  }

  @Override
  public long operand() {
    return transfer.operand;
  }

  @Override
  public long update() {
    return transfer.update;
  }

  @Override
  public void setPrevious(long value) {
    transfer.previous = value;
  }

  @Override
  public boolean isFenced() {
    return fenced;
  }

  @Override
  public boolean flushesWrites() {
    return transfer.flushesWrites;
  }
}
