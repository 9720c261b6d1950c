package dev.remora.internal.memory;

import dev.remora.internal.model.Handle;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The grants of this node that one operation pins, so that their release waits for it. */
public final class Pins {
  private final Node node;

  // Most operations pin one or two.
  private @Nullable Grant first;
  private @Nullable Grant second;
  private @Nullable List<Grant> others;

  public Pins(Node node) {
    this.node = node;
  }

  /**
   * Pins the grant of one of this node's handles, which the caller must release; throws if the
   * handle is stale or claims more than was granted.
   */
  public static Grant pin(Node node, Handle handle, boolean isTarget) {
    String end = isTarget ? "the target" : "the source";
    Grant grant = node.grants().find(handle.grant().slot(), handle.grant().key());
    if (grant != null && !grant.allows(handle.offset(), handle.size(), isTarget)) {
      throw new TransportException(
          Fault.ACCESS_DENIED, end + " was not granted with that range or access");
    }
    if (grant != null
        && (grant.gpu() != null || handle.isGpu())
        && grant.kind() != handle.grant().home().kind()) {
      throw new TransportException(
          Fault.ACCESS_DENIED, end + " is not the kind of memory that its handle says");
    }
    if (grant == null || !(handle.pinned() ? grant.tryJoin() : grant.tryAcquire())) {
      throw new TransportException(Fault.STALE_HANDLE, end + " has been released or revoked");
    }
    return grant;
  }

  /** As {@link #pin}, until {@link #release}. */
  public Grant acquire(Handle handle, boolean isTarget) {
    Grant grant = pin(node, handle, isTarget);
    if (first == null) {
      first = grant;
    } else if (second == null) {
      second = grant;
    } else {
      others = others == null ? new ArrayList<>() : others;
      others.add(grant);
    }
    return grant;
  }

  public @Nullable Grant acquireIfLocal(Handle handle, boolean isTarget) {
    return node.is(handle.owner()) ? acquire(handle, isTarget) : null;
  }

  /** Releases all pins. Call it once. */
  public void release() {
    if (first != null) {
      first.release();
    }
    if (second != null) {
      second.release();
    }
    if (others != null) {
      others.forEach(Grant::release);
    }
  }
}
