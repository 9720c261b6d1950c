package dev.remora.it.fault;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** One run of the fault test, which docs/internals/fault-test.md describes. */
final class FaultRun {
  /** How long after a storm its timeouts and back-offs may still fail an operation. */
  private static final Duration RECOVERY = Pace.seconds(2);

  private static final Duration CALM = Pace.seconds(2);

  private enum Fault {
    CUTS,
    SHORT_FREEZE,
    LONG_FREEZE,
    KILL
  }

  private static final List<Fault> STORM =
      List.of(
          Fault.CUTS,
          Fault.CUTS,
          Fault.CUTS,
          Fault.SHORT_FREEZE,
          Fault.SHORT_FREEZE,
          Fault.SHORT_FREEZE,
          Fault.LONG_FREEZE,
          Fault.LONG_FREEZE,
          Fault.KILL);

  private final Report report = new Report();
  private final Loop loop = new Loop();
  private final Plan plan;
  private final Trio trio;
  private final SplittableRandom random;
  private final Lifetimes lifetimes;
  private final Traffic traffic;
  private final Desks desks;
  private final Broadcasts broadcasts;
  private final Publications publications;

  private FaultRun(Plan plan) {
    this.plan = plan;
    trio = new Trio(plan, loop);
    random = new SplittableRandom(plan.seed());
    Inspector inspector = new Inspector(random.split(), report);
    lifetimes = new Lifetimes(trio.members, random.split(), inspector, report);
    traffic = new Traffic(trio.members, lifetimes, random.split(), inspector, report);
    desks = new Desks(trio.members, traffic, random.split(), report);
    broadcasts =
        new Broadcasts(trio.members, lifetimes, traffic, random.split(), inspector, report);
    publications =
        new Publications(trio.members, lifetimes, traffic, random.split(), inspector, report);
  }

  /** The arguments are the transport, the seconds, the seed and the folder for logs. */
  public static void main(String[] args) throws IOException, InterruptedException {
    var length = Duration.ofSeconds(Long.parseLong(args[1]));
    var plan =
        new Plan(args[0], length, Long.parseLong(args[2]), PlantedBug.NONE, Path.of(args[3]));
    System.exit(run(plan).passed() ? 0 : 1);
  }

  /** Prints the plan first, and the report at the end. */
  static Report run(Plan plan) throws IOException, InterruptedException {
    System.out.printf(
        "fault test on %s for %d s, seed %d, logs in %s%n",
        plan.transport(), plan.length().toSeconds(), plan.seed(), plan.logs());
    Files.createDirectories(plan.logs());
    FaultRun run = new FaultRun(plan);
    try (Trio _ = run.trio) {
      run.drive();
    } catch (Violation violation) {
      run.report.violated(violation);
    }
    System.out.print(run.report);
    return run.report;
  }

  private void drive() throws IOException, InterruptedException {
    trio.start();
    work();
    long start = System.nanoTime();
    BooleanSupplier over = () -> System.nanoTime() - start > plan.length().toNanos();
    // The first storm is always whole, so that a short run meets every fault.
    storm(() -> false);
    calm();
    while (!over.getAsBoolean()) {
      storm(over);
      calm();
    }
    loop.onTurn = () -> {};
    loop.onTick = trio::checkDeadlines;
    drain();
    lifetimes.auditAll();
    drain();
    leaveNothing();
    report.add("seconds", Duration.ofNanos(System.nanoTime() - start).toSeconds());
  }

  private void leaveNothing() throws InterruptedException {
    publications.withdrawAll();
    drain();
    expectNone("withdrawn copies serve no more", "served");
    publications.releaseCopies();
    lifetimes.releaseAll();
    drain();
    expectNone("nothing leaks", "kept");
  }

  /** Each node answers that request with what it has left, after waiting a while for it to go. */
  private void expectNone(String check, String request) throws InterruptedException {
    for (Child node : trio.members) {
      node.ask(
          request,
          left ->
              report.check(check, left.next().equals("none"), () -> node + " answered " + left));
    }
    drain();
  }

  private void work() {
    loop.onTurn = this::step;
    loop.onTick =
        () -> {
          trio.checkDeadlines();
          lifetimes.step();
          desks.tick();
        };
  }

  private void storm(BooleanSupplier over) throws IOException, InterruptedException {
    traffic.turn(Traffic.Weather.STORM);
    List<Fault> faults = new ArrayList<>(STORM);
    Collections.shuffle(faults, random);
    while (!faults.isEmpty() && !over.getAsBoolean()) {
      loop.runFor(millis(100, 700).multipliedBy(Pace.FACTOR));
      int victim = random.nextInt(3);
      switch (faults.removeLast()) {
        case CUTS -> cuts();
        case SHORT_FREEZE -> freeze(victim, millis(5, 300));
        case LONG_FREEZE -> freeze(victim, millis(600, 3000));
        case KILL -> kill(victim);
      }
    }
  }

  private void cuts() throws InterruptedException {
    for (int left = random.nextInt(1, 6); left > 0; left--) {
      int from = random.nextInt(3);
      trio.cut(from, (from + random.nextInt(1, 3)) % 3);
      report.count("faults: cut");
      loop.runFor(millis(0, 100));
    }
  }

  /** Some freezes come with a cut, so that the victim wakes up on a closed connection. */
  private void freeze(int victim, Duration length) throws InterruptedException {
    trio.freeze(victim);
    report.count("faults: freeze");
    if (random.nextInt(3) == 0) {
      trio.cut((victim + random.nextInt(1, 3)) % 3, victim);
      report.count("faults: cut");
    }
    loop.runFor(length);
    trio.resume(victim);
  }

  private void kill(int victim) throws IOException, InterruptedException {
    if (random.nextInt(3) == 0) {
      trio.freeze(victim);
      report.count("faults: freeze");
      loop.runFor(millis(50, 1000));
    }
    lifetimes.bury(trio.kill(victim));
    if (Pace.IS_EMULATED) {
      // Beside the traffic, a JVM would take many minutes to start.
      loop.runFor(RECOVERY);
      loop.onTurn = () -> {};
      loop.onTick = trio::checkDeadlines;
    }
    trio.restart(victim);
    work();
    report.count("faults: kill and restart");
  }

  private void calm() throws InterruptedException {
    traffic.turn(Traffic.Weather.CLEARING);
    loop.runUntil("the storm's operations have ended", traffic::hasCaughtUp);
    loop.runFor(RECOVERY);
    traffic.turn(Traffic.Weather.CALM);
    loop.runFor(CALM);
    // An operation that hangs in a calm must not get the next storm for an excuse.
    loop.onTurn = () -> {};
    loop.runUntil("the calm's operations have ended", traffic::isIdle);
    loop.onTurn = this::step;
  }

  private void step() {
    traffic.step();
    desks.step();
    broadcasts.step();
    publications.step();
  }

  private void drain() throws InterruptedException {
    loop.runUntil("all is answered", () -> trio.members.stream().allMatch(Child::isIdle));
  }

  private Duration millis(int least, int most) {
    return Duration.ofMillis(random.nextInt(least, most));
  }
}
