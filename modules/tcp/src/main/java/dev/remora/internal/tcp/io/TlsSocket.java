package dev.remora.internal.tcp.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * The socket under a {@link TlsStream}. TLS reads nothing until it has written its key update. If
 * that had to wait for room while the peer also waits to write, neither would read again. So what
 * TLS writes during a read is kept here when the socket is full.
 */
final class TlsSocket implements ByteChannel {
  /** One record of data and a thousand key updates. A peer that asks for more is not read from. */
  private static final int MAX_KEPT_BYTES = 64 << 10;

  private final SocketChannel socket;

  /** Ready for {@code put}; null when empty. */
  private @Nullable ByteBuffer kept;

  private boolean reading;
  private @Nullable IOException writeFailure;

  TlsSocket(SocketChannel socket) {
    this.socket = socket;
  }

  void setReading(boolean isReading) {
    reading = isReading;
  }

  boolean hasKept() {
    return kept != null;
  }

  /** Writes the kept bytes. Returns false if the socket has no room for all of them. */
  boolean flush() throws IOException {
    if (kept != null) {
      tryWrite(kept.flip());
      kept = kept.hasRemaining() ? kept.compact() : null;
    }
    return kept == null;
  }

  /**
   * Treats a broken socket as a full one. The TLS library would close the socket at the exception,
   * and lose the bytes that have arrived.
   */
  private int tryWrite(ByteBuffer source) {
    try {
      return writeFailure == null ? socket.write(source) : 0;
    } catch (IOException e) {
      writeFailure = e;
      return 0;
    }
  }

  void throwIfWriteFailed() throws IOException {
    if (writeFailure != null) {
      throw writeFailure;
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    int count = flush() ? tryWrite(source) : 0;
    if (count > 0 || !reading) {
      return count;
    }
    kept = kept == null ? ByteBuffer.allocate(MAX_KEPT_BYTES) : kept;
    count = source.remaining();
    if (count > kept.remaining()) {
      return 0;
    }
    kept.put(source);
    return count;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return socket.read(target);
  }

  @Override
  public boolean isOpen() {
    return socket.isOpen();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
