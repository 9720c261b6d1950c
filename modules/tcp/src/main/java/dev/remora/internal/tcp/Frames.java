package dev.remora.internal.tcp;

import dev.remora.internal.transport.WorkStatus;
import java.net.ProtocolException;
import java.util.List;

/**
 * The frames of a proven connection, big-endian.
 *
 * <pre>
 * request  opcode(4) slot(4) key(8) offset(8) length(4), and a write's payload
 * reply    code(4) value(4)
 * </pre>
 *
 * A read that is allowed gets a {@link #DATA} reply with the length, and the payload. Every request
 * then gets one reply that ends it, whose value is 1 if a byte was moved.
 */
final class Frames {
  static final int REQUEST_BYTES = 28;
  static final int REPLY_BYTES = 8;
  static final int MAX_PAYLOAD = 1 << 20;

  /** Up to here, a copy through a buffer costs less than a system call of its own. */
  static final int SMALL_PAYLOAD = 4096;

  static final int WRITE = 1;
  static final int READ = 2;

  static final int DATA = 16;

  private static final int FIRST_END = 17;
  private static final List<WorkStatus> ENDS =
      List.of(WorkStatus.DONE, WorkStatus.STALE, WorkStatus.DENIED, WorkStatus.BAD_MEMORY);

  private Frames() {}

  static int codeOf(WorkStatus status) {
    return FIRST_END + ENDS.indexOf(status);
  }

  static WorkStatus statusOf(int code) throws ProtocolException {
    if (code < FIRST_END || code >= FIRST_END + ENDS.size()) {
      throw new ProtocolException("the peer sent a reply with the unknown code " + code);
    }
    return ENDS.get(code - FIRST_END);
  }
}
