package dev.remora.internal.verbs.rc;

import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.Health;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One completion queue for many send queues of one poller.
 *
 * <ul>
 *   <li>Only the poller polls and arms it. The device's owner adds members, and destroys it.
 *   <li>Each member reserves an entry for each request that it can hold, so it never overflows.
 *   <li>The top byte of a request's id is its member's slot.
 *   <li>Some providers leave a destroyed queue pair's completions in the queue. So a closed member
 *       keeps its slot and its entries until the poller has emptied the queue.
 * </ul>
 */
final class SharedCompletionQueue {
  /** Slot zero stays empty, so that a completion without an id is nobody's. */
  static final int MAX_MEMBERS = Long.SIZE - 1;

  private static final int SLOT_SHIFT = Long.SIZE - Byte.SIZE;

  private final WatchedQueue watched;
  private final CompletionQueue completions;
  private final int capacity;
  private final Runnable onMemberClosed;
  private final Runnable onEvent = this::wakeMembers;
  private final AtomicReferenceArray<@Nullable Member> members =
      new AtomicReferenceArray<>(Long.SIZE);

  /** A bit for each slot whose member has closed since the queue was last emptied. */
  private final AtomicLong closedSlots = new AtomicLong();

  private volatile boolean broken;

  /** {@code onMemberClosed} runs on the thread that closes a member. */
  SharedCompletionQueue(Nic nic, int capacity, Runnable onMemberClosed) {
    this.capacity = capacity;
    this.onMemberClosed = onMemberClosed;
    try (var undo = new Undo()) {
      watched = undo.keepFor(WatchedQueue.create(nic, capacity, undo));
    }
    completions = watched.completions();
    // An outage runs this too, and must reach members that have never waited for a completion.
    watched.watch().redirect(onEvent);
  }

  /** Returns null if the queue has no room for that many more entries. */
  @Nullable Member tryJoin(int entries, Health.Uptime uptime) {
    int free = capacity;
    int freeSlot = 0;
    for (int slot = MAX_MEMBERS; slot > 0; slot--) {
      Member member = members.get(slot);
      if (member == null) {
        freeSlot = slot;
      } else {
        free -= member.entries;
      }
    }
    if (broken || freeSlot == 0 || free < entries) {
      return null;
    }
    var member = new Member(freeSlot, entries, uptime);
    members.set(freeSlot, member);
    return member;
  }

  int openMembers() {
    int count = 0;
    for (int slot = 1; slot <= MAX_MEMBERS; slot++) {
      Member member = members.get(slot);
      count += member != null && !member.left ? 1 : 0;
    }
    return count;
  }

  /** All members must have closed. */
  void close() {
    watched.close();
  }

  private void pollFor(Member caller) {
    if (closedSlots.get() != 0) {
      freeClosedSlots(caller);
    }
    while (pollBatch(caller) == completions.batch()) {}
  }

  private void freeClosedSlots(Member caller) {
    long slots = closedSlots.getAndSet(0);
    while (pollBatch(caller) > 0) {}
    for (; slots != 0; slots &= slots - 1) {
      members.set(Long.numberOfTrailingZeros(slots), null);
    }
  }

  private int pollBatch(Member caller) {
    int count = completions.poll();
    for (int i = 0; i < count; i++) {
      int slot = (int) (completions.requestId(i) >>> SLOT_SHIFT);
      if (slot == caller.slot) {
        caller.record(completions, i);
      } else {
        keepForOther(slot, i);
      }
    }
    if (count < 0) {
      failAll(count);
    }
    return count;
  }

  private void keepForOther(int slot, int index) {
    Member member = slot <= MAX_MEMBERS ? members.get(slot) : null;
    if (member != null && !member.left) {
      member.record(completions, index);
      member.wake();
    }
  }

  private void failAll(int result) {
    broken = true;
    for (int slot = 1; slot <= MAX_MEMBERS; slot++) {
      Member member = members.get(slot);
      if (member != null) {
        member.recordPollError(result);
        member.wake();
      }
    }
  }

  /** An event does not say whose completion has come, so each member that waits for one polls. */
  private void wakeMembers() {
    for (int slot = 1; slot <= MAX_MEMBERS; slot++) {
      Member member = members.get(slot);
      if (member != null && (member.waits || member.uptime.end() != null)) {
        member.wake();
      }
    }
  }

  /** One send queue's part of the queue. Close it after its queue pair. */
  final class Member extends SendCompletions {
    private final int slot;
    private final int entries;
    private final Health.Uptime uptime;
    private final AtomicReference<@Nullable Runnable> wakeUp = new AtomicReference<>();

    /** Whether it had requests outstanding when it was last armed. */
    private volatile boolean waits;

    private volatile boolean left;
    private boolean armedWhileIdle;

    private Member(int slot, int entries, Health.Uptime uptime) {
      super((long) slot << SLOT_SHIFT);
      this.slot = slot;
      this.entries = entries;
      this.uptime = uptime;
    }

    CompletionQueue queue() {
      return completions;
    }

    @Override
    protected void poll() {
      pollFor(this);
    }

    /** The queue is the poller's, so a request that it has not seen end counts as lost. */
    @Override
    protected void pollForClose() {}

    @Override
    protected @Nullable String arm(Runnable wake, boolean busy) {
      waits = busy;
      armedWhileIdle = !busy;
      wakeUp.set(wake);
      return busy ? watched.arm(onEvent) : null;
    }

    /** Arming an idle member did not arm the queue, so its owner must be made to arm it again. */
    @Override
    protected void onDoorbell() {
      if (armedWhileIdle) {
        armedWhileIdle = false;
        wake();
      }
    }

    @Override
    protected void destroy() {
      wakeUp.set(null);
      left = true;
      closedSlots.accumulateAndGet(1L << slot, (slots, bit) -> slots | bit);
      onMemberClosed.run();
    }

    private void wake() {
      Runnable armed = wakeUp.get() == null ? null : wakeUp.getAndSet(null);
      if (armed != null) {
        armed.run();
      }
    }
  }
}
