package dev.remora.internal.transport.memory;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A range of local memory with one access right, and the count of its pins.
 *
 * <p>Its life: made by {@link GrantTable#add}, registered with each device, used, {@linkplain
 * #revoke() revoked} and drained, released at each device, removed from the table. Thread-safe.
 */
public final class Grant {
  /** What a grant is for, which decides how a NIC registers it. */
  public enum Purpose {
    /** Peers get its handle, and must lose it at once when it is revoked. */
    HANDLE,
    /** As {@link #HANDLE}, at the addresses of its {@linkplain #parent() parent}. */
    WINDOW,
    /** Its handle never leaves the node. */
    INTERNAL
  }

  /** For a transfer or message that has no local bytes. */
  public static final Grant NONE =
      new Grant(0, 0, 0, MemorySegment.NULL, null, Purpose.HANDLE, null);

  private static final long REVOKED = Long.MIN_VALUE;

  private final int slot;
  private final long key;
  private final long base;
  private final MemorySegment memory;
  private final @Nullable GpuMemory gpu;
  private final Purpose purpose;
  private final @Nullable Grant parent;
  private final AtomicLong users = new AtomicLong();
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
  private volatile long localAddress;
  private volatile boolean takesWindows;
  private volatile int lkey;
  private volatile int rkey;
  private volatile boolean nicAtomics;
  private volatile boolean onNic;
  private volatile int nic;

  /** The copies that hold the keys of further NICs, by their numbers. */
  private volatile Map<Integer, Grant> copies = Map.of();

  Grant(
      int slot,
      long key,
      long base,
      MemorySegment memory,
      @Nullable GpuMemory gpu,
      Purpose purpose,
      @Nullable Grant parent) {
    this.purpose = purpose;
    this.parent = parent;
    this.gpu = gpu;
    this.slot = slot;
    this.key = key;
    this.base = base;
    this.memory = memory;
  }

  public int slot() {
    return slot;
  }

  public long key() {
    return key;
  }

  /**
   * The address of the first byte for peers. No other grant ever has this address with the same
   * rkey. Its offset in the page is that of the real address.
   */
  public long base() {
    return base;
  }

  /** Exactly the granted bytes; read-only if the grant is. */
  public MemorySegment memory() {
    return memory;
  }

  /** Null for the host's memory. Else {@link #memory()} has only an address and a size. */
  public @Nullable GpuMemory gpu() {
    return gpu;
  }

  /** False if the user has closed the memory, which a NIC must then not be given. */
  public boolean isOpen() {
    return gpu != null || memory.scope().isAlive();
  }

  public Purpose purpose() {
    return purpose;
  }

  /** A grant that includes this one's memory, and whose registration at a NIC it may share. */
  public @Nullable Grant parent() {
    return parent;
  }

  /** Whether every NIC that serves this grant can open a {@link Purpose#WINDOW} in it. */
  public boolean takesWindows() {
    return takesWindows && copies.values().stream().allMatch(it -> it.takesWindows);
  }

  public void setTakesWindows(boolean value) {
    takesWindows = value;
  }

  /** The address of the first byte in this node's own requests, which goes with {@link #lkey}. */
  public long localAddress() {
    return localAddress;
  }

  public int lkey() {
    return lkey;
  }

  /** Called when a NIC registers the grant, before anybody else knows the grant. */
  public void setLocalKeys(long address, int lkey) {
    localAddress = address;
    this.lkey = lkey;
  }

  /** Called as {@link #setLocalKeys} is. */
  public void setRemoteKey(int rkey, boolean runsAtomics) {
    nicAtomics = runsAtomics;
    onNic = true;
    this.rkey = rkey;
  }

  public boolean hasNicAtomics() {
    return nicAtomics;
  }

  public GrantRef ref() {
    return new GrantRef(
        slot, key, base, rkey, memory.byteSize(), memory.isReadOnly(), nicAtomics, home());
  }

  public Home.Kind kind() {
    return gpu == null ? Home.Kind.HOST : onNic && isOn(nic) ? Home.Kind.GPU_DIRECT : Home.Kind.GPU;
  }

  /** Returns the copy for a further NIC to register, which only holds that NIC's keys. */
  public Grant addCopy(int number) {
    Grant copy =
        new Grant(slot, key, base, memory, gpu, purpose, parent == null ? null : parent.on(number));
    var more = new HashMap<>(copies);
    more.put(number, copy);
    copies = more;
    return copy;
  }

  /** Names the NIC that should carry the grant's puts and gets. It must have a copy. */
  public void placeOn(int number) {
    nic = number;
  }

  /** The number of the NIC that the grant is placed on, or zero. */
  public int nic() {
    return nic;
  }

  /** Whether that NIC has registered the grant. The main one serves all. */
  public boolean isOn(int number) {
    return number == 0 || equals(NONE) || (copies.containsKey(number) && on(number).onNic);
  }

  public boolean isOnSeveralNics() {
    return !copies.isEmpty();
  }

  /** The grant with the keys of that NIC, for that NIC's links. */
  public Grant on(int number) {
    return number == 0 ? this : copies.getOrDefault(number, this);
  }

  private Home home() {
    if (gpu == null && copies.isEmpty()) {
      return Home.HOST;
    }
    Map<Integer, Integer> others =
        copies.keySet().stream()
            .filter(it -> it != nic && isOn(it))
            .collect(Collectors.toUnmodifiableMap(it -> it, it -> on(it).rkey));
    return new Home(kind(), nic, nic == 0 ? 0 : on(nic).rkey, others);
  }

  /** Whether the range lies inside the grant, with the right to write if that is asked for. */
  public boolean allows(long offset, long length, boolean write) {
    return offset >= 0
        && length >= 0
        && offset <= memory.byteSize() - length
        && !(write && memory.isReadOnly());
  }

  /** Pins the grant until {@link #release()}; false if the grant has been revoked. */
  public boolean tryAcquire() {
    for (long seen = users.get(); seen >= 0; seen = users.get()) {
      if (users.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  /**
   * As {@link #tryAcquire}, but also while a revoked grant drains, for a step of an operation that
   * has pinned it already.
   */
  public boolean tryJoin() {
    return users.getAndUpdate(seen -> seen == REVOKED ? seen : seen + 1) != REVOKED;
  }

  public boolean isRevoked() {
    return users.get() < 0;
  }

  public void release() {
    if (users.decrementAndGet() == REVOKED) {
      drained.complete(true);
    }
  }

  /** Refuses new pins. The stage completes on the thread that releases the last one. */
  public CompletionStage<?> revoke() {
    if (users.updateAndGet(seen -> seen | REVOKED) == REVOKED) {
      drained.complete(true);
    }
    return drained;
  }
}
