package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.messages.Contestant;
import dev.remora.internal.benchmarks.messages.MessagePair;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/**
 * Measures one case of ordinary actor messages. Each contestant has two JVMs of its own, so none
 * gains or loses by what the JIT compiler has learned from another.
 */
final class MessageTrial {
  private static final int CALM_ROUNDS = 4;
  private static final int MOST_WARM_UP_ROUNDS = 60;
  private static final int CALM_COMPILER_DIVISOR = 10;

  private static final int MOST_AERON_BYTES = 8_000_000;

  /** In the length of a round. An idle node's work comes in bursts, about once a second. */
  private static final int IDLE_ROUND = 20;

  private static final int IDLE_SETTLING = 100;

  private record Entry(Contestant contestant, MessagePair pair, Rounds rounds) {}

  private final Plan plan;
  private final Case what;
  private final Traffic traffic;
  private final Consumer<String> progress;

  /** Remora comes first. */
  private final List<Entry> entries = new ArrayList<>();

  private final List<String> missing = new ArrayList<>();

  /** {@code progress} is told each step as it begins. */
  MessageTrial(Plan plan, Case what, Consumer<String> progress) {
    this.plan = plan;
    this.what = what;
    this.progress = progress;
    traffic = new Traffic(what.operation(), (int) what.size(), what.window());
  }

  Measurement measure() {
    try {
      if (what.operation() == Operation.IDLE) {
        restSideBySide();
      } else {
        takeTurns();
      }
      return result();
    } finally {
      entries.forEach(entry -> entry.pair().close());
    }
  }

  private void takeTurns() {
    for (Contestant contestant : among(Contestant.values())) {
      if (contestant == Contestant.ARTERY_AERON && what.size() > MOST_AERON_BYTES) {
        missing.add("Aeron is run with messages of at most " + MOST_AERON_BYTES + " bytes");
        continue;
      }
      progress.accept("warming up " + contestant);
      runOrDrop(contestant, () -> warmUp(enter(contestant)));
    }
    for (int i = 1; i <= plan.rounds(); i++) {
      progress.accept("round " + i + " of " + plan.rounds());
      List.copyOf(entries).forEach(entry -> runOrDrop(entry.contestant(), () -> turn(entry)));
    }
  }

  private void turn(Entry entry) {
    entry.pair().resume();
    entry.rounds().add(entry.pair().run(plan.roundTime(), entry.rounds()::addHeapBytes));
    entry.pair().suspend();
  }

  /** Runs rounds until the JIT compilers of both JVMs are calm. */
  private void warmUp(MessagePair pair) {
    Duration calmTime = plan.roundTime().dividedBy(CALM_COMPILER_DIVISOR);
    for (int i = 0, calm = 0; calm < CALM_ROUNDS && i < MOST_WARM_UP_ROUNDS; i++) {
      Duration before = pair.compilerTime();
      pair.run(plan.roundTime(), _ -> {});
      calm = pair.compilerTime().minus(before).compareTo(calmTime) <= 0 ? calm + 1 : 0;
    }
    pair.suspend();
  }

  /** A round's rate is the seconds of rest for each second of CPU time, so more is better. */
  private void restSideBySide() {
    among(Contestant.REMORA, Contestant.ARTERY_TCP).forEach(this::enter);
    MessagePair ours = entries.getFirst().pair();
    progress.accept("settling");
    ours.rest(plan.roundTime().multipliedBy(IDLE_SETTLING));
    for (int i = 1; i <= plan.rounds(); i++) {
      progress.accept("round " + i + " of " + plan.rounds());
      long start = System.nanoTime();
      long[] before = entries.stream().mapToLong(entry -> entry.pair().cpuNanos()).toArray();
      ours.rest(plan.roundTime().multipliedBy(IDLE_ROUND));
      long nanos = System.nanoTime() - start;
      for (int j = 0; j < before.length; j++) {
        long cpuNanos = entries.get(j).pair().cpuNanos() - before[j];
        entries.get(j).rounds().add(Round.atRate(1, (double) nanos / Math.max(1, cpuNanos)));
      }
    }
    // Shows that the lanes have stayed open.
    entries.forEach(entry -> entry.pair().run(Duration.ZERO, _ -> {}));
  }

  private List<Contestant> among(Contestant... all) {
    return plan.withBaselines() ? List.of(all) : List.of(Contestant.REMORA);
  }

  private MessagePair enter(Contestant contestant) {
    MessagePair pair = MessagePair.start(contestant, traffic, plan.transport());
    entries.add(new Entry(contestant, pair, new Rounds()));
    return pair;
  }

  /** A baseline that cannot run is left out, with the reason. */
  private void runOrDrop(Contestant contestant, Runnable step) {
    try {
      step.run();
    } catch (RunFailure e) {
      if (contestant == Contestant.REMORA || e instanceof Mismatch) {
        throw e;
      }
      missing.add(RunFailure.describe(e));
      entries.stream().filter(it -> it.contestant() == contestant).forEach(it -> it.pair().close());
      entries.removeIf(it -> it.contestant() == contestant);
    }
  }

  private Measurement result() {
    Entry ours = entries.getFirst();
    return new Measurement(
        ours.pair().transport(),
        what,
        ours.rounds().figures(),
        ours.rounds().heapBytesPerOperation(),
        entries.stream().skip(1).map(this::compared).toList(),
        missing,
        Optional.empty());
  }

  private Measurement.Compared compared(Entry entry) {
    return new Measurement.Compared(
        entry.contestant().toString(),
        entry.contestant().detail(traffic),
        entry.rounds().figures(),
        OptionalDouble.of(entry.rounds().heapBytesPerOperation()));
  }
}
