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

    if (far == null) {
      completions.onWork(work, WorkStatus.STALE, false);
    } else if (!fits(work, far.memory().byteSize())
        || (work.verb() != Verb.READ && far.memory().isReadOnly())) {
      completions.onWork(work, WorkStatus.DENIED, false);
    } else {
      WorkStatus status = tryRun(work, far.memory());
      completions.onWork(work, status, status != WorkStatus.DENIED);
    }
  }

  private static WorkStatus tryRun(Work work, MemorySegment far) {
    try {
      return run(work, far, 0);
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return WorkStatus.BAD_MEMORY;
    }
  }

  @Override
  protected void free() {}
}
