package dev.remora.internal.broadcast;

import dev.remora.RdmaResult;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.wire.BroadcastMessage.End;
import dev.remora.internal.wire.BroadcastMessage.Noted;
import dev.remora.internal.wire.BroadcastMessage.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;

/**
 * Knows the copies of one publication, tells each where to get its blocks, and ends them. It lives
 * on the publisher's node, or beside any whole copy that a fetch has found without the publisher.
 * It has no timer while nobody fetches.
 */
final class Tracker {
  /**
   * Copies that join within this time are laid out together. It grows with the pipelines, to keep
   * them shallow.
   */
  private static final Duration GATHERING = Duration.ofMillis(10);

  private static final int FETCHES_FOR_EACH_GATHERING = 32;
  private static final int LONGEST_GATHERING = 25;
  private static final int END_TICKS = 5;

  private enum State {
    OPEN,
    /** It waits for the fetches that have begun. */
    WITHDRAWING,
    /** It waits for the copies to leave. */
    ENDING,
    ENDED
  }

  /** Completes when all fetches have ended, and the copies have been told to serve no more. */
  final CompletableFuture<Done> withdrawn = new CompletableFuture<>();

  /** The copy of this node that it began with. */
  final Copy root;

  private final Site site;
  private final Runnable onEnded;
  private final Map<Long, Member> members = new LinkedHashMap<>();
  private final Planner planner;
  private final List<Member> joining = new ArrayList<>();

  private State state = State.OPEN;
  private int unfinished;
  private int endingTicks;
  private boolean gathering;
  private boolean ticking;

  Tracker(Site site, Copy root, Runnable onEnded) {
    this.site = site;
    this.root = root;
    this.onEnded = onEnded;
    planner = new Planner(root.of, members.values(), site.random());
    var first = new Member(site.self(), root.number, site.host());
    first.whole = true;
    members.put(first.copy, first);
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  /** Whether fetches that have begun may still need that copy. */
  boolean needs(long copy) {
    return (state == State.OPEN || state == State.WITHDRAWING) && members.containsKey(copy);
  }

  void onReport(NodeId from, Report report) {
    Member member = members.get(report.copy());
    if (member == null && state == State.OPEN && !(report.result() instanceof RdmaResult.Failed)) {
      member = new Member(from, report.copy(), report.host());
      members.put(member.copy, member);
      unfinished++;
      startTicking();
    }
    if (member == null || state == State.ENDING) {
      site.send(from, new End(root.of.id(), report.copy()));
      return;
    }
    member.silentTicks = 0;
    switch (report.stage()) {
      case PREPARING, FETCHING -> {}
      case JOINING -> onJoining(member);
      case STARVING -> site.send(from, planner.rescue(member, report.without()));
      case ENDED -> onResult(member, report.result() instanceof RdmaResult.Completed);
    }
  }

  void onLeave(long copy) {
    Member member = members.remove(copy);
    if (member != null) {
      member.left = true;
      // Or each copy would keep all those before it from being collected.
      member.lineage = null;
      unfinished -= member.whole ? 0 : 1;
      advance();
    }
  }

  void onGone(long incarnation) {
    members.values().stream()
        .filter(it -> it.node.incarnation() == incarnation)
        .toList()
        .forEach(it -> onLeave(it.copy));
  }

  /** Takes no new fetch, and ends when the others have. */
  void withdraw() {
    state = state == State.OPEN ? State.WITHDRAWING : state;
    advance();
  }

  /** Ends now, with the fetches that are left. */
  void end() {
    if (state == State.OPEN || state == State.WITHDRAWING) {
      state = State.ENDING;
      sendEnds();
      startTicking();
      advance();
    }
  }

  private void onResult(Member member, boolean whole) {
    site.send(member.node, new Noted(member.copy));
    if (!whole) {
      onLeave(member.copy);
    } else if (!member.whole) {
      member.whole = true;
      unfinished--;
      advance();
    }
  }

  private void onJoining(Member member) {
    if (member.lineage != null) {
      site.send(member.node, planner.planOf(member, planner.whole()));
    } else if (!member.waitsForPlan) {
      member.waitsForPlan = true;
      joining.add(member);
      if (!gathering) {
        plan();
      }
    }
  }

  private void plan() {
    List<Member> cohort = joining.stream().filter(it -> !it.left).toList();
    joining.clear();
    gathering = !cohort.isEmpty() && state != State.ENDING;
    if (gathering) {
      long fetching = members.values().stream().filter(Member::isFetching).count();
      site.after(
          GATHERING.multipliedBy(
              Math.min(1 + fetching / FETCHES_FOR_EACH_GATHERING, LONGEST_GATHERING)),
          this::plan);
      planner.place(cohort);
      List<Member> whole = planner.whole();
      for (Member member : cohort) {
        member.waitsForPlan = false;
        site.send(member.node, planner.planOf(member, whole));
      }
    }
  }

  private void advance() {
    if (state == State.WITHDRAWING && unfinished == 0) {
      end();
    } else if (state != State.ENDED && members.isEmpty()) {
      state = State.ENDED;
      onEnded.run();
      withdrawn.complete(Done.done());
    }
  }

  private void sendEnds() {
    members.values().forEach(it -> site.send(it.node, new End(root.of.id(), it.copy)));
  }

  private void startTicking() {
    if (!ticking) {
      ticking = true;
      site.after(Site.TICK, this::tick);
    }
  }

  private void tick() {
    ticking = false;
    if (state == State.ENDED || (state != State.ENDING && unfinished == 0)) {
      return;
    }
    startTicking();
    if (state == State.ENDING) {
      // A silent copy does not hold up the withdrawal, and is still told for a while.
      if (++endingTicks > site.ticks().patience()) {
        withdrawn.complete(Done.done());
      }
      if (endingTicks % END_TICKS == 0) {
        sendEnds();
      }
    }
    members.values().stream()
        .filter(
            it -> (!it.whole || state == State.ENDING) && ++it.silentTicks > site.ticks().stall())
        .toList()
        .forEach(it -> onLeave(it.copy));
  }
}
