package dev.remora.internal.transport.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Adds an action to the close of a segment's arena. That takes a restricted method, so it is in a
 * module that users already grant native access.
 */
public final class CloseActions {
  private CloseActions() {}

  /**
   * Has {@code action} run on the closing thread, before the segment is freed.
   *
   * @throws IllegalStateException if the arena is closed
   * @throws IllegalCallerException without native access
   */
  public static void add(MemorySegment segment, Runnable action) {
    var _ = segment.reinterpret(new ScopeOnly(segment.scope()), _ -> action.run());
  }

  /**
   * Stands in for a segment's arena, which is unknown; {@code reinterpret} needs only the scope.
   */
  private record ScopeOnly(MemorySegment.Scope scope) implements Arena {
    @Override
    public MemorySegment allocate(long byteSize, long byteAlignment) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      throw new UnsupportedOperationException();
    }
  }
}
