package dev.remora.internal.shm;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.memory.GrantTable;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;

/**
 * One connection's cache line in the control file, as seen by one generation of its users.
 *
 * <p>The state is the generation above the busy slot plus one; zero is a lane that nobody has.
 */
record Lane(MemorySegment memory, long generation) {
  static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("state"),
          JAVA_LONG.withName("openGeneration"),
          MemoryLayout.paddingLayout(48));

  private static final VarHandle STATE = LAYOUT.varHandle(groupElement("state"));
  private static final VarHandle OPEN = LAYOUT.varHandle(groupElement("openGeneration"));
  private static final int SLOT_BITS =
      Integer.SIZE - Integer.numberOfLeadingZeros(GrantTable.CAPACITY);

  /** Initiator: whether the owner still accepts work through this lane. */
  boolean isOpen() {
    return (long) OPEN.getVolatile(memory, 0L) == generation;
  }

  /** Initiator: announces work on a slot. If true, {@link #leave} must follow. */
  boolean tryEnter(int slot) {
    if (!STATE.compareAndSet(memory, 0L, idle(), busy(slot))) {
      return false;
    }
    if (!isOpen()) {
      leave();
      return false;
    }
    return true;
  }

  /** Initiator: the work's bytes have moved. */
  void leave() {
    STATE.setRelease(memory, 0L, idle());
  }

  /** Owner: gives the lane to this generation. */
  void open() {
    STATE.setVolatile(memory, 0L, idle());
    OPEN.setVolatile(memory, 0L, generation);
  }

  /** Owner: lets no further work start, so that a busy initiator cannot hold the lane for ever. */
  void close() {
    OPEN.setVolatile(memory, 0L, 0L);
  }

  /** Owner: takes the lane from its initiator for good; false if that is at work. */
  boolean tryRetire() {
    return STATE.compareAndSet(memory, 0L, idle(), 0L);
  }

  /** Owner: whether the initiator has announced work on the slot. */
  boolean isBusyWith(int slot) {
    return (long) STATE.getVolatile(memory, 0L) == busy(slot);
  }

  private long idle() {
    return generation << SLOT_BITS;
  }

  private long busy(int slot) {
    return idle() | (slot + 1L);
  }
}
