package dev.remora.internal.transport;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Verb;

/** What a test asks a {@link RecordedTransfer} to do. */
public record Order(Verb verb, Pieces pieces, GrantRef remote, long operand, long update) {
  /** A write or a read. */
  public static Order move(Verb verb, Pieces pieces, GrantRef remote) {
    return new Order(verb, pieces, remote, 0, 0);
  }

  /** An atomic on the 8 bytes at {@code offset}. */
  public static Order atomic(Verb verb, GrantRef remote, long offset, long operand, long update) {
    return new Order(
        verb, new Pieces.Range(Grant.NONE, 0, offset, Long.BYTES), remote, operand, update);
  }
}
