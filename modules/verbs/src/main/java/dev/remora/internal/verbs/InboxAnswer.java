package dev.remora.internal.verbs;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What an inbox's passive end tells its sender. A send above {@code maxBytes} would break the
 * connection, so the sender refuses it.
 */
record InboxAnswer(Endpoint endpoint, int maxBytes) {
  private static final int BYTES = Endpoint.BYTES + Integer.BYTES;

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES).put(endpoint.toBytes()).putInt(maxBytes).array();
  }

  static InboxAnswer fromBytes(byte[] bytes) {
    Endpoint endpoint =
        Endpoint.fromBytes(Arrays.copyOf(bytes, Math.min(bytes.length, Endpoint.BYTES)));
    int maxBytes = bytes.length == BYTES ? ByteBuffer.wrap(bytes).getInt(Endpoint.BYTES) : -1;
    if (maxBytes < 0) {
      throw Endpoint.malformed("it does not name an inbox's longest message");
    }
    return new InboxAnswer(endpoint, maxBytes);
  }
}
