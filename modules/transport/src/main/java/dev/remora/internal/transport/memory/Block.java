package dev.remora.internal.transport.memory;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Allocated memory with a shared arena of its own, so that use after release throws. The release
 * waits while a native call, such as a socket read, holds the segment.
 */
public final class Block implements Releasable {
  private final Arena arena;
  private final MemorySegment segment;
  private final Runnable afterClose;

  /** Takes over {@code arena}; {@code afterClose} runs once, when nobody can use the segment. */
  public Block(Arena arena, MemorySegment segment, Runnable afterClose) {
    this.arena = arena;
    this.segment = segment;
    this.afterClose = afterClose;
  }

  /** Allocates from the process's own heap, which needs no downcall. */
  public static Block allocatePrivate(long size) {
    return allocatePrivate(size, 64);
  }

  @SuppressWarnings("MustBeClosedChecker") // The block closes the arena.
  public static Block allocatePrivate(long size, long alignment) {
    Arena arena = Arena.ofShared();
    try {
      return new Block(arena, arena.allocate(size, alignment), () -> {});
    } catch (OutOfMemoryError | IllegalArgumentException e) {
      arena.close();
      throw new TransportException(
          Fault.OUT_OF_MEMORY, "the system refused to allocate " + size + " bytes", e);
    }
  }

  public MemorySegment segment() {
    return segment;
  }

  @Override
  public boolean tryRelease() {
    if (arena.scope().isAlive()) {
      try {
        arena.close();
      } catch (IllegalStateException held) {
        return false;
      }
      afterClose.run();
    }
    return true;
  }
}
