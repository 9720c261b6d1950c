package dev.remora.internal.tcp;

import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.net.ProtocolException;
import java.util.List;

/**
 * The frames of a proven connection, big-endian.
 *
 * <pre>
 * request  opcode(4) slot(4) key(8) offset(8) length(4), and a payload unless it is a read
 * reply    code(4) value(4)
 * </pre>
 *
 * An atomic's payload is its operand and its update. A send has its immediate in the slot's place.
 *
 * <p>A read or an atomic that is allowed gets a {@link #DATA} reply with a length, and that many
 * bytes. Every request then gets one reply that ends it, whose value is 1 if a byte was moved.
 */
final class Frames {
  static final int REQUEST_BYTES = 28;
  static final int REPLY_BYTES = 8;
  static final int OPERANDS_BYTES = 2 * Long.BYTES;

  /** Of a write or a read, and of any one call on the socket. */
  static final int MAX_PAYLOAD = 1 << 20;

  /** Up to here, a copy through a buffer costs less than a system call of its own. */
  static final int SMALL_PAYLOAD = 4096;

  static final int WRITE = 1;
  static final int READ = 2;
  static final int FETCH_ADD = 3;
  static final int COMPARE_SWAP = 4;
  static final int SEND = 5;
  static final int SEND_WITH_IMMEDIATE = 6;

  /** The oldest request is a send that has no receive yet. It is written to find a hang-up. */
  static final int WAITING = 15;

  static final int DATA = 16;

  private static final int FIRST_END = 17;
  private static final List<ChunkStatus> ENDS =
      List.of(
          ChunkStatus.DONE,
          ChunkStatus.STALE,
          ChunkStatus.DENIED,
          ChunkStatus.BAD_MEMORY,
          ChunkStatus.OUT_OF_REACH,
          ChunkStatus.TOO_LONG);

  private Frames() {}

  static int opcodeOf(Chunk chunk) {
    return switch (chunk.verb()) {
      case WRITE -> WRITE;
      case READ -> READ;
      case FETCH_ADD -> FETCH_ADD;
      case COMPARE_SWAP -> COMPARE_SWAP;
      case SEND -> chunk.immediate().isPresent() ? SEND_WITH_IMMEDIATE : SEND;
    };
  }

  /** Throws unless a request can have this opcode and this length. */
  static Verb verbOf(int opcode, int length) throws ProtocolException {
    Verb verb =
        switch (opcode) {
          case WRITE -> Verb.WRITE;
          case READ -> Verb.READ;
          case FETCH_ADD -> Verb.FETCH_ADD;
          case COMPARE_SWAP -> Verb.COMPARE_SWAP;
          case SEND, SEND_WITH_IMMEDIATE -> Verb.SEND;
          default -> null;
        };
    if (verb == null || !mayHave(verb, length)) {
      throw new ProtocolException("no request has opcode " + opcode + " and length " + length);
    }
    return verb;
  }

  private static boolean mayHave(Verb verb, int length) {
    return verb.isAtomic()
        ? length == OPERANDS_BYTES
        : length >= 0 && length <= (verb.isMove() ? MAX_PAYLOAD : Order.MAX_SEND_BYTES);
  }

  static int codeOf(ChunkStatus status) {
    return FIRST_END + ENDS.indexOf(status);
  }

  static ChunkStatus statusOf(int code) throws ProtocolException {
    if (code < FIRST_END || code >= FIRST_END + ENDS.size()) {
      throw new ProtocolException("the peer sent a reply with the unknown code " + code);
    }
    return ENDS.get(code - FIRST_END);
  }
}
