package dev.remora.internal.transport.spi;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;

/** What a transfer does, seen from the node that runs it. */
public enum Verb {
  /** Moves bytes from the local end to the remote end. */
  WRITE,
  /** Moves bytes from the remote end to the local end. */
  READ,
  /** Adds the operand to a remote word. */
  FETCH_ADD,
  /** Replaces a remote word by the update, if it equals the operand. */
  COMPARE_SWAP;

  public boolean isAtomic() {
    return !isMove();
  }

  /** Whether bytes move between two grants. Only a move is ever cut into several chunks. */
  public boolean isMove() {
    return this == WRITE || this == READ;
  }
}
