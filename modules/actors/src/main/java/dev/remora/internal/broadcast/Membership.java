package dev.remora.internal.broadcast;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage.Leave;
import dev.remora.internal.wire.BroadcastMessage.Plan;
import dev.remora.internal.wire.BroadcastMessage.Report;
import dev.remora.internal.wire.BroadcastMessage.Seek;
import dev.remora.internal.wire.BroadcastMessage.Stage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A fetch's dealings with its tracker. That is the publisher, or any member with a whole copy once
 * the publisher does not answer.
 */
final class Membership {
  private static final int REPORT_TICKS = 5;
  private static final int FIRST_WAVE = 4;

  private final Site site;
  private final Fetch fetch;
  private final NodeId publisher;
  private final boolean isPushed;

  /** The members that the present search has yet to ask, and those that have yet to answer. */
  private final Deque<NodeId> unasked = new ArrayDeque<>();

  private final Set<NodeId> asked = new HashSet<>();

  /** The members whose copies are of no use. */
  private final Set<NodeId> fruitless = new HashSet<>();

  /** The nodes that have the fetch's result, or never will. */
  private final Set<NodeId> told = new HashSet<>();

  private NodeId tracker;
  private Stage reported = Stage.PREPARING;
  private int sinceReport;
  private int unansweredTicks;
  private int sourcelessTicks;
  private int searchTicks = -1;

  Membership(Site site, Fetch fetch, boolean isPushed) {
    this.site = site;
    this.fetch = fetch;
    this.isPushed = isPushed;
    publisher = fetch.of.publisher();
    tracker = publisher;
  }

  /**
   * The living nodes that must hear of the result, and of the copy's end. The publisher is always
   * one, since its withdrawal must find every copy.
   */
  List<NodeId> trackers() {
    return Stream.of(tracker, publisher).distinct().filter(it -> site.whyGone(it) == null).toList();
  }

  /** Whether the trackers have the fetch's result, or never will. */
  boolean isSettled() {
    return told.containsAll(trackers());
  }

  void report() {
    Report report = fetch.report();
    unansweredTicks = report.stage() == reported ? unansweredTicks : 0;
    reported = report.stage();
    sinceReport = 0;
    for (NodeId node : trackers()) {
      if (!told.contains(node) && (node.equals(tracker) || reported == Stage.ENDED)) {
        site.send(node, report);
      }
    }
  }

  void tick() {
    Stage stage = fetch.stage();
    if (stage != reported || ++sinceReport >= REPORT_TICKS) {
      report();
    }
    unansweredTicks++;
    sourcelessTicks = fetch.hasNoSource() ? sourcelessTicks + 1 : 0;
    boolean gone = site.whyGone(tracker) != null;
    if (stage == Stage.ENDED) {
      if (unansweredTicks > site.ticks().stall()) {
        told.addAll(trackers());
      }
    } else if (stage != Stage.JOINING && stage != Stage.STARVING) {
      searchTicks = -1;
    } else if (!isPushed
        && (gone || fruitless.contains(tracker) || unansweredTicks > 2 * site.ticks().patience())) {
      search();
    }
  }

  void onNoted(NodeId from) {
    told.add(from);
  }

  void onPlan(NodeId from, Plan plan) {
    if (!fetch.isRunning()) {
      return;
    }
    if (!plan.even().isEmpty()) {
      moveTo(from);
      fetch.onPlan(plan);
    } else if (!from.equals(publisher)) {
      fruitless.add(from);
    } else if (fetch.hasNoSource()) {
      fetch.fail(
          fetch.lossOr(
              new TransportException(
                  Fault.STALE_HANDLE, "its source has been released, and no whole copy is left")));
    }
  }

  void onEnd(NodeId from) {
    if (from.equals(publisher) || !fetch.isRunning()) {
      told.add(from);
      fetch.fail(
          new TransportException(
              Fault.STALE_HANDLE,
              isPushed
                  ? "the broadcast has ended"
                  : "it has been withdrawn, or its source and all copies have been released"));
    } else {
      fruitless.add(from);
    }
  }

  void onFound(NodeId from, boolean whole) {
    if (asked.remove(from) && whole && fetch.isRunning()) {
      moveTo(from);
      report();
    }
  }

  private void moveTo(NodeId next) {
    if (!next.equals(tracker) && site.whyGone(tracker) == null) {
      site.send(tracker, new Leave(fetch.of.id(), fetch.number));
    }
    tracker = next;
    unansweredTicks = 0;
    searchTicks = -1;
    asked.clear();
  }

  /** Asks the members in waves that double, since the first few most likely have a copy. */
  private void search() {
    if (searchTicks < 0) {
      List<NodeId> members = new ArrayList<>(site.members());
      Collections.shuffle(members, site.random());
      members.addFirst(site.self());
      members.removeIf(
          it -> it.equals(publisher) || fruitless.contains(it) || site.whyGone(it) != null);
      unasked.clear();
      unasked.addAll(members);
      asked.clear();
    }
    searchTicks++;
    TransportException gone = site.whyGone(publisher);
    if (unasked.isEmpty()
        && fetch.hasNoSource()
        && ((gone != null && asked.isEmpty()) || sourcelessTicks > site.ticks().connect())) {
      fetch.fail(
          fetch.lossOr(
              gone == null
                  ? new TransportException(
                      Fault.UNREACHABLE,
                      publisher
                          + " did not answer within remora.connect-timeout, and no member has a"
                          + " whole copy")
                  : new TransportException(
                      gone.fault(), "no member has a whole copy, and " + gone.getMessage())));
    } else if (unasked.isEmpty() && searchTicks > 2 * site.ticks().patience()) {
      searchTicks = -1;
      if (gone == null && !tracker.equals(publisher)) {
        moveTo(publisher);
      }
    }
    for (long wave = (long) FIRST_WAVE << Math.clamp(searchTicks, 0, 20);
        wave > 0 && !unasked.isEmpty();
        wave--) {
      NodeId member = unasked.remove();
      asked.add(member);
      site.send(member, new Seek(fetch.of.id(), fetch.number));
    }
  }
}
