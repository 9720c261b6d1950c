package dev.remora.internal.verbs.memory;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_MW_BIND;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_WRITE;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The grants that one device serves. It belongs to the device's owner.
 *
 * <p>This node's requests and its peers' reach a grant through different keys, so that a revocation
 * shuts peers out while the node's own transfers go on. The node uses one registration for a grant
 * and all that it covers. Peers get a memory window in that, or else a registration of their own.
 */
public final class Registrations implements AutoCloseable {
  /**
   * Windows in one registration share its addresses, so no two may ever have the same key. A window
   * has only 256 keys.
   */
  private static final int MOST_CLOSED_WINDOWS = 255;

  /** A registration for this node's own requests. */
  private static final class Pinned {
    final Grant first;
    final MemoryRegion region;
    final Set<Integer> closedKeys = new HashSet<>();
    int users;

    Pinned(Grant first, MemoryRegion region) {
      this.first = first;
      this.region = region;
    }
  }

  private static final class Served {
    final Pinned pinned;
    @Nullable MemoryWindow window;
    @Nullable MemoryRegion forPeers;
    int rkey;

    Served(Pinned pinned) {
      this.pinned = pinned;
      pinned.users++;
    }
  }

  private final Pinner pinner;
  private final MemoryWindows windows;
  private final boolean atomics;
  private final Map<Grant, Served> served = new HashMap<>();

  public Registrations(Nic nic) {
    windows = new MemoryWindows(nic);
    pinner = new Pinner(nic.domain(), nic.limits().regionBytes());
    atomics = nic.limits().atomics();
  }

  public Releasable add(Grant grant) {
    Served parent = served.get(grant.parent());
    Served entry = new Served(parent != null ? parent.pinned : pin(grant));
    served.put(grant, entry);
    try {
      admitPeers(grant, entry);
    } catch (TransportException e) {
      tryRelease(grant);
      throw e;
    }
    MemoryRegion local = entry.pinned.region;
    long offset = grant.memory().address() - entry.pinned.first.memory().address();
    grant.setLocalKeys(local.iova() + offset, local.lkey());
    grant.setRemoteKey(entry.rkey, atomics && grant.gpu() == null);
    return () -> tryRelease(grant);
  }

  /** Shuts peers out of a grant. False if that failed, and they may still reach it. */
  public boolean tryBar(Grant grant) {
    Served entry = served.get(grant);
    if (entry == null) {
      return true;
    }
    Pinned pinned = entry.pinned;
    if (entry.window != null && windows.tryClose(entry.window, pinned.region)) {
      entry.window = null;
      if (pinned.closedKeys.size() < MOST_CLOSED_WINDOWS) {
        pinned.closedKeys.add(entry.rkey);
      }
      if (!hasKeys(pinned)) {
        pinned.first.setTakesWindows(false);
      }
    }
    if (entry.forPeers != null && pinner.tryUnpin(entry.forPeers)) {
      entry.forPeers = null;
    }
    return entry.window == null && entry.forPeers == null;
  }

  @Override
  public void close() {
    windows.close();
    served.keySet().forEach(this::tryBar);
    served.clear();
    pinner.unpinAll();
  }

  private Pinned pin(Grant grant) {
    if (grant.purpose() == Grant.Purpose.WINDOW) {
      throw noWindow();
    }
    int access =
        (grant.memory().isReadOnly() ? 0 : IBV_ACCESS_LOCAL_WRITE)
            | (canHaveWindows(grant) ? IBV_ACCESS_MW_BIND : 0);
    return new Pinned(grant, pinner.pin(grant, access));
  }

  private void admitPeers(Grant grant, Served entry) {
    Pinned pinned = entry.pinned;
    boolean first = pinned.first.equals(grant);
    if (grant.purpose() == Grant.Purpose.INTERNAL) {
      grant.setTakesWindows(first && canHaveWindows(grant));
      return;
    }
    boolean isWindow = grant.purpose() == Grant.Purpose.WINDOW;
    if (isWindow ? hasKeys(pinned) : first && canHaveWindows(grant)) {
      entry.window =
          windows.tryOpen(
              pinned.region,
              grant.base(),
              grant.memory().byteSize(),
              peerAccess(grant),
              pinned.closedKeys);
    }
    if (entry.window != null) {
      entry.rkey = entry.window.rkey();
      grant.setTakesWindows(first);
    } else if (isWindow) {
      pinned.first.setTakesWindows(false);
      throw noWindow();
    } else {
      int write = grant.memory().isReadOnly() ? 0 : IBV_ACCESS_LOCAL_WRITE;
      entry.forPeers = pinner.pin(grant, peerAccess(grant) | write);
      entry.rkey = entry.forPeers.rkey();
    }
  }

  /** The kernel pins memory for writing if it may get windows, and libmlx5 binds no dma-buf. */
  private boolean canHaveWindows(Grant grant) {
    MemorySegment memory = grant.memory();
    return windows.areUsable()
        && grant.gpu() == null
        && !memory.isReadOnly()
        && memory.byteSize() > 0;
  }

  private static boolean hasKeys(Pinned pinned) {
    return pinned.closedKeys.size() < MOST_CLOSED_WINDOWS;
  }

  private int peerAccess(Grant grant) {
    int atomic = atomics && grant.gpu() == null ? IBV_ACCESS_REMOTE_ATOMIC : 0;
    return IBV_ACCESS_REMOTE_READ
        | (grant.memory().isReadOnly() ? 0 : IBV_ACCESS_REMOTE_WRITE | atomic);
  }

  private boolean tryRelease(Grant grant) {
    Served entry = served.get(grant);
    if (entry == null) {
      return true;
    }
    if (!tryBar(grant) || (entry.pinned.users == 1 && !pinner.tryUnpin(entry.pinned.region))) {
      return false;
    }
    entry.pinned.users--;
    served.remove(grant);
    return true;
  }

  private static TransportException noWindow() {
    return new TransportException(Fault.UNSUPPORTED, "the NIC has no memory window for the grant");
  }
}
