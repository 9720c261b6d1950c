package dev.remora.internal.tcp.frames;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.net.ProtocolException;
import java.util.List;

/**
 * The frames of a link, big-endian.
 *
 * <pre>
 * request  opcode(4) slot(4) key(8) offset(8) length(4), and a payload unless it is a read
 * reply    code(4) value(4)
 * </pre>
 *
 * An atomic's payload is its operand and its update.
 *
 * <p>A read or an atomic that is allowed gets a {@link #DATA} reply with a length, and that many
 * bytes. Every request then gets one reply that ends it, whose value is 1 if a byte was moved.
 */
public final class Frames {
  public static final int REQUEST_BYTES = 28;
  public static final int REPLY_BYTES = 8;
  public static final int OPERANDS_BYTES = 2 * Long.BYTES;

  /** The longest write or read, and the most bytes in one call on the socket. */
  public static final int MAX_PAYLOAD = 1 << 20;

  /** Copying a payload of up to this size through a buffer is cheaper than another system call. */
  public static final int SMALL_PAYLOAD = 4096;

  public static final int WRITE = 1;
  public static final int READ = 2;
  public static final int FETCH_ADD = 3;
  public static final int COMPARE_SWAP = 4;
  public static final int DATA = 16;

  private static final int FIRST_END = 17;
  private static final List<ChunkStatus> ENDS =
      List.of(
          ChunkStatus.DONE,
          ChunkStatus.STALE,
          ChunkStatus.DENIED,
          ChunkStatus.BAD_MEMORY,
          ChunkStatus.OUT_OF_REACH);

  private Frames() {}

  public static int opcodeOf(Chunk chunk) {
    return switch (chunk.verb()) {
      case WRITE -> WRITE;
      case READ -> READ;
      case FETCH_ADD -> FETCH_ADD;
      case COMPARE_SWAP -> COMPARE_SWAP;
    };
  }

  /** Throws unless a request can have this opcode and this length. */
  public static Verb verbOf(int opcode, int length) throws ProtocolException {
    Verb verb =
        switch (opcode) {
          case WRITE -> Verb.WRITE;
          case READ -> Verb.READ;
          case FETCH_ADD -> Verb.FETCH_ADD;
          case COMPARE_SWAP -> Verb.COMPARE_SWAP;
          default -> null;
        };
    if (verb == null || !mayHave(verb, length)) {
      throw new ProtocolException("no request has opcode " + opcode + " and length " + length);
    }
    return verb;
  }

  private static boolean mayHave(Verb verb, int length) {
    return verb.isAtomic() ? length == OPERANDS_BYTES : length >= 0 && length <= MAX_PAYLOAD;
  }

  public static int codeOf(ChunkStatus status) {
    return FIRST_END + ENDS.indexOf(status);
  }

  public static ChunkStatus statusOf(int code) throws ProtocolException {
    if (code < FIRST_END || code >= FIRST_END + ENDS.size()) {
      throw new ProtocolException("the peer sent a reply with the unknown code " + code);
    }
    return ENDS.get(code - FIRST_END);
  }
}
