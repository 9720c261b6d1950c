package dev.remora.internal.endpoint.client;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongConsumer;

/** A put or a get that has begun. Its methods block, and throw a {@link RunFailure}. */
public interface Pump extends AutoCloseable {
  /** Is given the pieces of a value in their order, at least one. */
  @FunctionalInterface
  interface Pieces {
    /** Fills or empties the piece, and returns its bytes. Fewer mean that the input has ended. */
    long next(MemorySegment piece);
  }

  /**
   * The value goes to the node that the client has found, wherever the name is now.
   *
   * @param size may be {@link Protocol#UNKNOWN_SIZE}
   */
  static Pump toPut(Client client, String name, long size, int copies) {
    return new Upload(client, name, size, copies);
  }

  static Pump toGet(Client client, Catalog catalog, String name) {
    return new Download(client, catalog, name);
  }

  /** {@link Protocol#UNKNOWN_SIZE} until the end of such a put. */
  long size();

  /** The nodes that a put's value is on, or the node that a get's last piece came from. */
  List<String> nodes();

  /** The one that the last piece took. */
  String transport();

  /**
   * Has {@code file} fill or empty each piece, and tells {@code progress} how many bytes are
   * through. A put then takes effect.
   */
  void run(Pieces file, LongConsumer progress);

  @Override
  void close();
}
