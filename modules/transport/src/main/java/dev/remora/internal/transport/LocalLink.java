package dev.remora.internal.transport;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Copies between two grants of one node. The creator of a transfer holds both of them. */
public final class LocalLink extends CopyingLink {
  private final GrantTable grants;

  public LocalLink(GrantTable grants) {
    this.grants = grants;
  }

  @Override
  public String transport() {
    return "local";
  }

  @Override
  public @Nullable String failure() {
    return null;
  }

  @Override
  protected void copy(Work work, Completions completions) {
    Grant far = grants.find(work.remote().slot(), work.remote().key());
    boolean write = work.direction() == Direction.WRITE;
    if (far == null) {
      completions.onWork(work, WorkStatus.STALE, false);
    } else if (!far.allows(work.remoteOffset(), work.length(), write)) {
      completions.onWork(work, WorkStatus.DENIED, false);
    } else {
      completions.onWork(work, move(work, far.memory(), write), true);
    }
  }

  private static WorkStatus move(Work work, MemorySegment far, boolean write) {
    MemorySegment near = work.local().memory();
    try {
      if (write) {
        MemorySegment.copy(near, work.localOffset(), far, work.remoteOffset(), work.length());
      } else {
        MemorySegment.copy(far, work.remoteOffset(), near, work.localOffset(), work.length());
      }
      return WorkStatus.DONE;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return WorkStatus.BAD_MEMORY;
    }
  }

  @Override
  protected void free() {}
}
