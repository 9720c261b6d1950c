package dev.remora.internal.transport.spi;

/** Receives the chunks that have ended, and never calls back into the link. */
@FunctionalInterface
public interface Completions {
  /**
   * Reports the end of one chunk.
   *
   * @param touched false only if it is certain that the chunk changed no byte and never will
   */
  void onChunk(Chunk chunk, ChunkStatus status, boolean touched);
}
