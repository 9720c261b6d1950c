package dev.remora.internal.verbs.memory;

import static dev.remora.internal.verbs.raw.Constants.EIO;
import static dev.remora.internal.verbs.raw.Constants.IBV_MW_TYPE_1;

import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.ProtectionDomain;
import dev.remora.internal.verbs.core.Resource;
import dev.remora.internal.verbs.raw.IbvMw;
import dev.remora.internal.verbs.raw.WindowVerbs;
import org.jspecify.annotations.Nullable;

/** A remote key of its own for a range of a {@link MemoryRegion}, good on every queue pair. */
final class MemoryWindow extends Resource {
  /** The part of a key that each bind counts up. The rest names the window. */
  private static final int TAG = 0xff;

  private final WindowVerbs verbs;
  private final long address;
  private boolean allocated = true;

  private MemoryWindow(ProtectionDomain domain, WindowVerbs verbs, long address) {
    super(domain);
    this.verbs = verbs;
    this.address = address;
  }

  /** Null if the device has no windows, or none left. */
  static @Nullable MemoryWindow tryAllocate(ProtectionDomain domain, WindowVerbs verbs) {
    long address = verbs.allocMw(domain.address(), IBV_MW_TYPE_1);
    return address == 0 ? null : new MemoryWindow(domain, verbs, address);
  }

  long address() {
    return address;
  }

  int rkey() {
    return IbvMw.RKEY.get(IbvMw.TYPE.at(address));
  }

  /** The key that the next bind gives, as {@code ibv_inc_rkey} makes it. */
  int nextRkey() {
    return (rkey() & ~TAG) | ((rkey() + 1) & TAG);
  }

  /** False if that failed, and peers may still reach the memory. */
  boolean tryFree() {
    if (allocated) {
      int error = verbs.deallocMw(address);
      Calls.warnIfFailed("ibv_dealloc_mw", error);
      allocated = error != 0 && error != EIO;
    }
    if (!allocated) {
      close();
    }
    return !allocated;
  }

  @Override
  protected void destroy() {
    tryFree();
  }
}
