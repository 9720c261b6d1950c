package dev.remora.internal.remoting.lane;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The messages for one peer, in the order of their sends. Any thread may add; one owner at a time
 * takes, and releases each entry when it is done with it.
 *
 * <p>While the outbox is bypassed it takes nothing, and senders use Artery themselves.
 */
public final class Outbox {
  /** A queue that has been longer than this is not used again, to free its array. */
  private static final int REUSED_ENTRIES = 4096;

  /** What became of an offered entry. */
  public enum Admission {
    QUEUED,
    FULL,
    BYPASSED
  }

  private final QueueBudget.Account account;
  private final AtomicInteger bypassers = new AtomicInteger();
  private volatile Runnable wake = () -> {};
  private volatile boolean bypassed;
  private volatile boolean hasEntries;
  private volatile boolean used;

  // Guarded by this object's lock.
  private Deque<Entry> queue = new ArrayDeque<>();
  private int lastTaken;
  private long lastPlace;

  public Outbox(QueueBudget budget) {
    account = budget.newAccount();
  }

  /** A barrier is never refused for lack of room. */
  public Admission offer(Entry entry) {
    boolean first;
    synchronized (this) {
      if (bypassed) {
        return Admission.BYPASSED;
      }
      if (entry instanceof Outgoing message && !account.hasRoomFor(message)) {
        return Admission.FULL;
      }
      entry.charge = account.chargeFor(entry);
      account.add(entry.isLarge(), entry.charge);
      entry.place = ++lastPlace;
      first = queue.isEmpty();
      queue.add(entry);
      if (first) {
        hasEntries = true;
      }
    }
    if (first) {
      noteUse();
      wake.run();
    }
    return Admission.QUEUED;
  }

  /** Returns true if the caller must send over Artery, and then call {@link #leaveBypass}. */
  public boolean tryEnterBypass() {
    if (!bypassed) {
      return false;
    }
    bypassers.incrementAndGet();
    if (!bypassed) {
      leaveBypass();
      return false;
    }
    noteUse();
    return true;
  }

  public void leaveBypass() {
    bypassers.decrementAndGet();
  }

  /** Starts the bypass unless entries wait. The owner must hold none either. */
  public synchronized boolean tryStartBypass() {
    bypassed = queue.isEmpty();
    return bypassed;
  }

  /** Returns false while a sender may still be on its way to Artery. Call it again then. */
  public boolean tryEndBypass() {
    bypassed = false;
    return bypassers.get() == 0;
  }

  public boolean isBypassed() {
    return bypassed;
  }

  /** Sets what runs, on a sender's thread, when the queue stops being empty. It also runs now. */
  public void setWake(Runnable action) {
    wake = action;
    action.run();
  }

  /** The place of the newest entry. */
  public synchronized long lastPlace() {
    return lastPlace;
  }

  public boolean hasEntries() {
    return hasEntries;
  }

  /** Whether any entry has not been released. */
  public boolean holdsAny() {
    return !account.isEmpty();
  }

  /** Whether a message has been sent since the last call. */
  public boolean takeUse() {
    boolean was = used;
    if (was) {
      used = false;
    }
    return was;
  }

  /** Takes all entries, in exchange for an empty queue. */
  public synchronized Deque<Entry> takeAll(Deque<Entry> empty) {
    Deque<Entry> taken = queue;
    queue = lastTaken > REUSED_ENTRIES ? new ArrayDeque<>() : empty;
    lastTaken = taken.size();
    hasEntries = false;
    return taken;
  }

  /** Puts entries that were taken back in their places. It wakes nobody. */
  public void putBack(Collection<? extends Entry> entries) {
    List<Entry> lastFirst = new ArrayList<>(entries);
    lastFirst.sort(Comparator.comparingLong((Entry it) -> it.place).reversed());
    synchronized (this) {
      lastFirst.forEach(queue::addFirst);
      hasEntries = !queue.isEmpty();
    }
  }

  public void release(Entry entry) {
    account.add(entry.isLarge(), -entry.charge);
  }

  /** Releases several entries by their summed charges. */
  void release(long smallCharge, long largeCharge) {
    account.add(false, -smallCharge);
    account.add(true, -largeCharge);
  }

  private void noteUse() {
    if (!used) {
      used = true;
    }
  }
}
