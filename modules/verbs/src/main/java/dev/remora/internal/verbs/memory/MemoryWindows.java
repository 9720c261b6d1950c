package dev.remora.internal.verbs.memory;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.ProtectionDomain;
import dev.remora.internal.verbs.raw.WindowVerbs;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One device's memory windows. Binding one pins nothing and makes no system call, and unbinding it
 * leaves this node's own requests on that memory alone. It belongs to the device's owner.
 */
final class MemoryWindows implements AutoCloseable {
  /** The longest that libmlx5 binds. */
  private static final long MOST_BYTES = 1L << 31;

  private static final int MOST_IDLE = 64;

  private final ProtectionDomain domain;
  private final WindowVerbs verbs;
  private final Nic nic;
  private final Deque<MemoryWindow> idle = new ArrayDeque<>();
  private @Nullable WindowBinder binder;
  private boolean usable;

  MemoryWindows(Nic nic) {
    this.nic = nic;
    domain = nic.domain();
    usable = nic.settings().memoryWindows().orElse(nic.provider().unbindsWindowsAtOnce());
    verbs = new WindowVerbs(domain.context().address());
  }

  boolean areUsable() {
    return usable;
  }

  /**
   * Opens a range of a region to peers, under none of the keys in {@code avoid}, which holds fewer
   * than 256 keys of closed windows. Null if the NIC cannot.
   */
  @Nullable MemoryWindow tryOpen(
      MemoryRegion region, long iova, long length, int access, Set<Integer> avoid) {
    WindowBinder current = usable && length <= MOST_BYTES ? tryBinder() : null;
    if (current == null) {
      return null;
    }
    MemoryWindow window = idle.isEmpty() ? MemoryWindow.tryAllocate(domain, verbs) : idle.pop();
    if (window == null) {
      return null;
    }
    try {
      while (avoid.contains(window.nextRkey())) {
        current.bind(window, region, iova, 0, 0);
      }
      current.bind(window, region, iova, length, access);
      return window;
    } catch (TransportException e) {
      giveUp(e);
      window.close();
      return null;
    }
  }

  /** Revokes a window. False if that failed, and must be tried again. */
  boolean tryClose(MemoryWindow window, MemoryRegion region) {
    if (binder != null && idle.size() < MOST_IDLE) {
      try {
        binder.bind(window, region, region.iova(), 0, 0);
        idle.push(window);
        return true;
      } catch (TransportException e) {
        giveUp(e);
      }
    }
    return window.tryFree();
  }

  /** Windows that are open stay so, until {@link #tryClose}. */
  @Override
  public void close() {
    usable = false;
    if (binder != null) {
      binder.close();
      binder = null;
    }
    idle.forEach(MemoryWindow::close);
    idle.clear();
  }

  private @Nullable WindowBinder tryBinder() {
    try {
      binder = binder != null ? binder : new WindowBinder(nic, verbs);
    } catch (TransportException portIsDown) {
      Calls.LOG.log(System.Logger.Level.DEBUG, portIsDown.getMessage());
    }
    return binder;
  }

  private void giveUp(TransportException why) {
    Calls.LOG.log(
        System.Logger.Level.WARNING,
        "%s goes on without memory windows, so each grant is a registration: %s"
            .formatted(domain.context().name(), why.getMessage()));
    close();
  }
}
