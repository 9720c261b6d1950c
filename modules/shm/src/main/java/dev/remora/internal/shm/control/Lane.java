package dev.remora.internal.shm.control;

import static dev.remora.internal.shm.control.Addresses.ALL;
import static dev.remora.internal.shm.control.Addresses.LONG;
import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.memory.GrantTable;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;

/**
 * A cache line in the control file, in which one thread at a time announces the grant that it is
 * accessing. Each connection that is given the lane has a new generation.
 *
 * <p>The state's high bits are the generation. Its low bits are the busy slot plus one, or zero
 * while the lane is idle. A state of zero is a lane that no connection has.
 */
public record Lane(long address, long generation) {
  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("state"),
          JAVA_LONG.withName("openGeneration"),
          MemoryLayout.paddingLayout(48));

  private static final long STATE = LAYOUT.byteOffset(groupElement("state"));
  private static final long OPEN = LAYOUT.byteOffset(groupElement("openGeneration"));
  private static final int SLOT_BITS =
      Integer.SIZE - Integer.numberOfLeadingZeros(GrantTable.CAPACITY);

  /** Initiator: whether the owner still accepts accesses through this lane. */
  public boolean isOpen() {
    return (long) LONG.getVolatile(ALL, address + OPEN) == generation;
  }

  /** Initiator: announces an access to a slot. If true, {@link #leave} must follow. */
  public boolean tryEnter(int slot) {
    return tryEnter(ALL, slot);
  }

  /** The same through a view of {@link Addresses#ALL}, which throws if its arena is closed. */
  public boolean tryEnter(MemorySegment view, int slot) {
    if (!LONG.compareAndSet(view, address + STATE, idle(), busy(slot))) {
      return false;
    }
    if (!isOpen()) {
      leave();
      return false;
    }
    return true;
  }

  /** Initiator: ends the access. */
  public void leave() {
    LONG.setRelease(ALL, address + STATE, idle());
  }

  /** Owner: gives the lane to this generation. */
  void open() {
    LONG.setVolatile(ALL, address + STATE, idle());
    LONG.setVolatile(ALL, address + OPEN, generation);
  }

  /** Owner: admits no further access, so that a busy initiator cannot hold the lane for ever. */
  void close() {
    LONG.setVolatile(ALL, address + OPEN, 0L);
  }

  /** Either side: ends this generation's use of the lane for good; false while it is busy. */
  public boolean tryRetire() {
    long seen = (long) LONG.compareAndExchange(ALL, address + STATE, idle(), 0L);
    return seen == idle() || seen >>> SLOT_BITS != generation;
  }

  /** Owner: whether the initiator has announced an access to the slot. */
  public boolean isBusyWith(int slot) {
    return (long) LONG.getVolatile(ALL, address + STATE) == busy(slot);
  }

  private long idle() {
    return generation << SLOT_BITS;
  }

  private long busy(int slot) {
    return idle() | (slot + 1L);
  }
}
