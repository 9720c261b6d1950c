package dev.remora.internal.transport;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds all direct memory until it is closed. Only for a JVM that was started with {@link #LIMIT}.
 */
public final class DirectMemory implements AutoCloseable {
  private static final int LIMIT_BYTES = 8 << 20;
  private static final int PIECE_BYTES = 16 << 10;

  public static final String LIMIT = "-XX:MaxDirectMemorySize=" + LIMIT_BYTES;

  private final List<ByteBuffer> held = new ArrayList<>();

  private DirectMemory() {}

  public static DirectMemory exhaust() {
    var memory = new DirectMemory();
    try {
      while (memory.held.size() <= LIMIT_BYTES / PIECE_BYTES) {
        memory.held.add(ByteBuffer.allocateDirect(PIECE_BYTES));
      }
    } catch (OutOfMemoryError full) {
      return memory;
    }
    throw new IllegalStateException("this JVM was not started with " + LIMIT);
  }

  /** The JDK collects the pieces when the next allocation needs their room. */
  @Override
  public void close() {
    held.clear();
  }
}
