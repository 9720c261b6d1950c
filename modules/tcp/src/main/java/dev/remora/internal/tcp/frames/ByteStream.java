package dev.remora.internal.tcp.frames;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A connection's byte stream, plain or encrypted. No call blocks; positions show what moved. */
public interface ByteStream {
  /**
   * Reads the available bytes, and throws at the end of the stream. TLS buffers input, so the
   * caller may wait for the socket only after a read that gave nothing.
   */
  void read(ByteBuffer[] buffers) throws IOException;

  void write(ByteBuffer[] buffers) throws IOException;

  /**
   * Whether a region's memory may be passed as a buffer, because a fault in it would leave the
   * stream intact. If not, the caller copies the bytes.
   */
  default boolean takesDirectly(MemorySegment memory) {
    return true;
  }

  /** Whether the stream holds bytes that the socket had no room for. The next write sends them. */
  default boolean hasUnsent() {
    return false;
  }

  /** False while a read would do nothing, because TLS must first write a message of its own. */
  default boolean canRead() {
    return true;
  }

  /** Checks the peer's identity. Call it after the first bytes have been read. */
  default void verifyPeer() throws IOException {}
}
