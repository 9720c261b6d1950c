package dev.remora.it.fault;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The model of one node's counters and inbox. */
final class Desk {
  /** A word that only ever has one added to it. */
  static final class Counter {
    final String handle;
    private final BitSet returned = new BitSet();
    private long completed;

    /** The adds that have begun and are not known to have had no effect. */
    private long possible;

    Counter(String handle) {
      this.handle = handle;
    }

    /** Returns the least that the add may find. */
    long onBegun() {
      possible++;
      return completed;
    }

    void onNotApplied() {
      possible--;
    }

    void onCompleted(long previous, long least, Report report) {
      report.check(
          "no add lost",
          previous >= least && !returned.get((int) previous),
          () ->
              "an add found " + previous + " after " + least + " had completed, or as another did");
      report.check(
          "no add doubled",
          previous < possible,
          () -> "an add found " + previous + ", of at most " + possible + " adds");
      returned.set((int) previous);
      completed++;
    }
  }

  final Child owner;
  final List<Counter> counters;
  final String inbox;

  private final Map<Integer, Child> senders = new HashMap<>();
  private final Map<Child, Integer> lastFrom = new HashMap<>();
  private final BitSet arrived = new BitSet();
  private final BitSet refused = new BitSet();

  /** Messages that have completed and not yet been seen, with the owner's time at their result. */
  private final Map<Integer, Long> due = new HashMap<>();

  Desk(Child owner, Words handles) {
    this.owner = owner;
    counters = List.of(new Counter(handles.next()), new Counter(handles.next()));
    inbox = handles.next() + " " + handles.next();
  }

  void onSent(int number, Child sender) {
    senders.put(number, sender);
  }

  void onCompleted(int number) {
    if (!arrived.get(number)) {
      due.put(number, owner.awakeNanos());
    }
  }

  void onNotApplied(int number, Report report) {
    refused.set(number);
    report.check(
        "refused message stays away", !arrived.get(number), () -> "message " + number + " arrived");
  }

  void onArrivals(Words arrivals, Report report) {
    for (String word = arrivals.nextOrEmpty(); !word.isEmpty(); word = arrivals.nextOrEmpty()) {
      int number = Integer.parseInt(word);
      Supplier<String> story = () -> "message " + number + " at " + owner;
      Child sender = senders.remove(number);
      report.check("message arrives once", sender != null, story);
      report.check("message bytes", arrivals.flag(), story);
      report.check("refused message stays away", !refused.get(number), story);
      if (!NodeDesk.isNotification(number)) {
        report.check("sends in order", lastFrom.getOrDefault(sender, -1) < number, story);
        lastFrom.put(sender, number);
      }
      arrived.set(number);
      due.remove(number);
    }
    long longAgo = owner.awakeNanos() - Traffic.LATENESS.toNanos();
    due.forEach(
        (number, since) ->
            report.check(
                "completed message arrives",
                since - longAgo > 0,
                () -> "message " + number + " at " + owner));
  }
}
