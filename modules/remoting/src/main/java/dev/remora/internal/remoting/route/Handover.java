package dev.remora.internal.remoting.route;

import dev.remora.internal.remoting.lane.Barrier;
import dev.remora.internal.remoting.lane.Entry;
import dev.remora.internal.remoting.lane.Outbox;
import dev.remora.internal.remoting.lane.Outgoing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Owns a route's outbox while it has no lane, and gives Artery the messages that fit. A larger one
 * waits for the lane, with the later messages for its recipient. It lives inside a {@link
 * RouteActor}.
 */
final class Handover {
  private final RouteServices services;
  private final Outbox outbox;
  private final List<Entry> held = new ArrayList<>();
  private final Set<Integer> heldKeys = new HashSet<>();
  private Deque<Entry> taken = new ArrayDeque<>();
  private boolean holdsAllKeys;

  /** Whether no lane is expected, so that nothing is held. */
  private boolean passesAll;

  /** The messages that may still be in Artery's queue. */
  private int unflushed;

  Handover(RouteServices services, Outbox outbox) {
    this.services = services;
    this.outbox = outbox;
  }

  /** Returns false if it has stopped to spare Artery's queue, and must wait for a flush. */
  boolean tryAdvance() {
    while (unflushed < services.artery().burst()) {
      if (taken.isEmpty()) {
        taken = outbox.takeAll(taken);
      }
      Entry next = taken.poll();
      if (next != null) {
        pass(next);
      } else if (!passesAll || outbox.tryStartBypass()) {
        return true;
      }
    }
    return false;
  }

  void onFlushed() {
    unflushed = 0;
  }

  /** From now on Artery gets all messages, and reports those that are too large for it. */
  void passAll() {
    giveBack();
    passesAll = true;
  }

  /** Returns all entries to the outbox, for its next owner. */
  void giveBack() {
    held.addAll(taken);
    outbox.putBack(held);
    held.clear();
    taken.clear();
    heldKeys.clear();
    holdsAllKeys = false;
    passesAll = false;
  }

  /** Drops all messages that wait. */
  void dropAll(String why) {
    boolean passed = passesAll;
    giveBack();
    passesAll = passed;
    for (Entry entry : outbox.takeAll(new ArrayDeque<>())) {
      outbox.release(entry);
      switch (entry) {
        case Barrier barrier -> barrier.run();
        case Outgoing message -> services.sending().get().drops().unreachable(message, why);
      }
    }
  }

  /** Drops all messages that wait, and leaves the later ones to Artery. */
  void close(String why) {
    do {
      dropAll(why);
    } while (!outbox.tryStartBypass());
  }

  private void pass(Entry entry) {
    if (!passesAll && mustWait(entry)) {
      held.add(entry);
      if (entry instanceof Outgoing message) {
        heldKeys.add(message.key());
        holdsAllKeys |= message.isForAnyActor();
      }
      return;
    }
    outbox.release(entry);
    switch (entry) {
      case Barrier barrier -> barrier.run();
      case Outgoing it -> {
        unflushed++;
        services.bypass(it.message, it.sender, it.recipient);
      }
    }
  }

  private boolean mustWait(Entry entry) {
    if (entry instanceof Outgoing message) {
      return !services.artery().fits(message.size(), message.recipient)
          || holdsAllKeys
          || (message.isForAnyActor() ? !held.isEmpty() : heldKeys.contains(message.key()));
    }
    return !held.isEmpty();
  }
}
