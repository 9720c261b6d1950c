package dev.remora.internal.shm.rma;

import dev.remora.internal.shm.control.Addresses;
import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.GrantEntries;
import dev.remora.internal.shm.control.Lane;
import dev.remora.internal.shm.control.LivenessLock;
import dev.remora.internal.transport.local.Words;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs small operations on their callers' threads, each in one of the connection's caller lanes.
 *
 * <p>The lanes also keep the link's mappings in place. {@link #close} retires each lane, which
 * waits for a thread inside. A thread outside a lane reads the control file only through an arena,
 * which {@code close} closes next, so a late caller gets an exception and never a crash. A thread
 * inside uses the plain mapping, so that leaving cannot throw.
 */
final class ShmDirectAccess implements DirectAccess {
  private static final long CLOSE_POLL_NANOS = 20_000;

  private final Arena arena;

  /** {@link Addresses#ALL}, until the arena is closed. */
  private final MemorySegment untilClosed;

  private final GrantEntries grants;
  private final Lane[] lanes;
  private final long livenessWord;
  private final PeerSlabs slabs;

  @SuppressWarnings("MustBeClosedChecker") // close() closes the arena.
  ShmDirectAccess(ControlFile control, Answer answer, PeerSlabs slabs) {
    this.arena = Arena.ofShared();
    this.untilClosed = Addresses.ALL.reinterpret(arena, null);
    this.grants = control.grants();
    this.lanes = control.callerLanes(answer).toArray(Lane[]::new);
    this.livenessWord = control.header().livenessWord();
    this.slabs = slabs;
  }

  @Override
  public Outcome move(
      boolean write,
      MemorySegment local,
      long localOffset,
      GrantRef remote,
      long remoteOffset,
      long length) {
    if (length < 0 || length > MAX_BYTES || !MemoryFaults.isUsable(local, localOffset, length)) {
      return Outcome.DECLINED;
    }
    Lane lane = tryEnter(remote);
    if (lane == null) {
      return Outcome.DECLINED;
    }
    try {
      MemorySegment slab = slabIfAllowed(remote, remoteOffset, length, write);
      if (slab == null) {
        return Outcome.DECLINED;
      }
      long at = grants.position(remote.slot()) + remoteOffset;
      return unlessOwnerDied(copy(write, local, localOffset, slab, at, length));
    } finally {
      lane.leave();
    }
  }

  private static Outcome copy(
      boolean write, MemorySegment local, long offset, MemorySegment slab, long at, long length) {
    try {
      MemoryFaults.copy(
          write ? local : slab,
          write ? offset : at,
          write ? slab : local,
          write ? at : offset,
          length);
      return Outcome.DONE;
    } catch (IllegalStateException | WrongThreadException | InternalError closedOrTruncated) {
      return Outcome.BAD_MEMORY;
    }
  }

  @Override
  public Outcome atomic(
      Verb verb, GrantRef remote, long offset, long operand, long update, long[] previous) {
    Lane lane = remote.nicAtomics() ? null : tryEnter(remote);
    if (lane == null) {
      return Outcome.DECLINED;
    }
    try {
      MemorySegment slab = slabIfAllowed(remote, offset, Long.BYTES, true);
      long at = grants.position(remote.slot()) + offset;
      if (slab == null || !Words.isAligned(slab, at)) {
        return Outcome.DECLINED;
      }
      previous[0] = Words.apply(verb, slab, at, operand, update);
      return unlessOwnerDied(Outcome.DONE);
    } finally {
      lane.leave();
    }
  }

  /** Returns the lane that the caller is now in and must leave, or null. */
  private @Nullable Lane tryEnter(GrantRef remote) {
    try {
      // Stale handles stay out of the lanes, where they would delay the release of their slot.
      if (!grants.holds(untilClosed, remote.slot(), remote.key())) {
        return null;
      }
      // Each thread starts at a lane of its own, so that threads rarely share a cache line.
      int first = (int) Thread.currentThread().threadId();
      for (int i = 0; i < ControlFile.CALLER_LANES; i++) {
        Lane lane = lanes[(first + i) & (ControlFile.CALLER_LANES - 1)];
        if (lane.tryEnter(untilClosed, remote.slot())) {
          return lane;
        }
      }
      return null;
    } catch (IllegalStateException linkClosed) {
      return null;
    }
  }

  /** Checks the access against the owner's table. Null if it is refused, or no slab is mapped. */
  private @Nullable MemorySegment slabIfAllowed(
      GrantRef remote, long offset, long length, boolean write) {
    int slot = remote.slot();
    boolean allowed =
        grants.holds(slot, remote.key())
            && offset >= 0
            && offset <= grants.size(slot) - length
            && (!write || grants.isWritable(slot))
            && LivenessLock.isHeld(livenessWord);
    return allowed ? slabs.ifMapped(grants.slab(slot)) : null;
  }

  /** A mapping outlives its owner, so an access succeeds even if the owner died during it. */
  private Outcome unlessOwnerDied(Outcome outcome) {
    return LivenessLock.isHeld(livenessWord) ? outcome : Outcome.LOST;
  }

  /** Waits for the threads in the lanes. Afterwards no caller touches a mapping. Called once. */
  void close() {
    for (Lane lane : lanes) {
      while (!lane.tryRetire()) {
        LockSupport.parkNanos(CLOSE_POLL_NANOS);
      }
    }
    arena.close();
  }
}
