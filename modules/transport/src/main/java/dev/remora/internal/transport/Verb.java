package dev.remora.internal.transport;

/** What a work does, seen from the node that runs it. */
public enum Verb {
  /** Moves bytes from the local end to the remote end. */
  WRITE,
  /** Moves bytes from the remote end to the local end. */
  READ,
  /** Adds the operand to a remote word. */
  FETCH_ADD,
  /** Replaces a remote word by the update, if it equals the operand. */
  COMPARE_SWAP,
  /** Moves the local bytes, if any, into the next receive of the link's inbox. */
  SEND;

  public boolean isAtomic() {
    return this == FETCH_ADD || this == COMPARE_SWAP;
  }

  /** Whether bytes move between two grants. Only such work is ever cut into chunks. */
  public boolean isMove() {
    return this == WRITE || this == READ;
  }
}
