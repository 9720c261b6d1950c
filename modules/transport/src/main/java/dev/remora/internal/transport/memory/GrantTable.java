package dev.remora.internal.transport.memory;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A node's grants, by slot. One owner adds and removes; any thread may look up. */
public final class GrantTable {
  /** The most grants that a node can have at once. Slots are below this, and lowest first. */
  public static final int CAPACITY = 1 << 22;

  private static final int PAGE_SLOTS = 1 << 10;

  /** A base keeps the real address's offset within this, the largest usual huge page. */
  private static final long HUGE_PAGE_BYTES = 2L << 20;

  private final AtomicReferenceArray<@Nullable AtomicReferenceArray<@Nullable Grant>> pages =
      new AtomicReferenceArray<>(CAPACITY / PAGE_SLOTS);
  private final Deque<Integer> freeSlots = new ArrayDeque<>();
  private final SecureRandom random = new SecureRandom();
  private int slotsEverUsed;

  // A random start keeps a restarted node's addresses apart from those of its predecessor.
  private long nextBase = random.nextLong(1L << 48, 1L << 61) & -HUGE_PAGE_BYTES;

  /** Makes a grant of all of {@code memory}, read-only if that is. */
  public Grant add(MemorySegment memory) {
    return add(memory, null, Grant.Purpose.HANDLE, null);
  }

  /** {@code gpu} is null, or what {@code memory} stands for. A window must have a parent. */
  public Grant add(
      MemorySegment memory,
      @Nullable GpuMemory gpu,
      Grant.Purpose purpose,
      @Nullable Grant parent) {
    long base =
        purpose == Grant.Purpose.WINDOW
            ? requireNonNull(parent).base() + memory.address() - parent.memory().address()
            : takeAddresses(memory);
    Grant grant = new Grant(takeSlot(), newKey(), base, memory, gpu, purpose, parent);
    pageOf(grant.slot()).set(grant.slot() % PAGE_SLOTS, grant);
    return grant;
  }

  private long takeAddresses(MemorySegment memory) {
    long inPage = memory.address() & (HUGE_PAGE_BYTES - 1);
    long span = (inPage + memory.byteSize() + HUGE_PAGE_BYTES) & -HUGE_PAGE_BYTES;
    if (span <= 0 || span > Long.MAX_VALUE - nextBase) {
      throw new TransportException(
          Fault.OUT_OF_MEMORY,
          "no unused addresses are left for a region of " + memory.byteSize() + " bytes");
    }
    long base = nextBase + inPage;
    nextBase += span;
    return base;
  }

  /** The grant with this slot and key, or null. Both may come from a peer, unchecked. */
  public @Nullable Grant find(int slot, long key) {
    var page = slot >= 0 && slot < CAPACITY ? pages.get(slot / PAGE_SLOTS) : null;
    Grant grant = page == null ? null : page.get(slot % PAGE_SLOTS);
    return grant != null && grant.key() == key ? grant : null;
  }

  /** Frees the slot of a grant that has drained and that no device serves any more. */
  public void remove(Grant grant) {
    if (pageOf(grant.slot()).compareAndSet(grant.slot() % PAGE_SLOTS, grant, null)) {
      freeSlots.push(grant.slot());
    }
  }

  private int takeSlot() {
    if (!freeSlots.isEmpty()) {
      return freeSlots.pop();
    }
    if (slotsEverUsed == CAPACITY) {
      throw new TransportException(
          Fault.OVERLOADED,
          "this node has " + CAPACITY + " regions and grants, the most it can; release some");
    }
    return slotsEverUsed++;
  }

  private long newKey() {
    long key = random.nextLong();
    return key == 0 ? newKey() : key;
  }

  private AtomicReferenceArray<@Nullable Grant> pageOf(int slot) {
    var page = pages.get(slot / PAGE_SLOTS);
    if (page == null) {
      page = new AtomicReferenceArray<>(PAGE_SLOTS);
      pages.set(slot / PAGE_SLOTS, page);
    }
    return page;
  }
}
