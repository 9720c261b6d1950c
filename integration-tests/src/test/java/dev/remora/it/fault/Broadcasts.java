package dev.remora.it.fault;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** Starts random broadcasts, and judges each part as a put. */
final class Broadcasts {
  private static final int MOST_IN_FLIGHT = Pace.IS_EMULATED ? 1 : 3;
  private static final int MOST_TARGETS = 5;

  private record Part(Operation put, Optional<String> forbiddenBy) {}

  private final List<Child> members;
  private final Lifetimes lifetimes;
  private final Traffic traffic;
  private final SplittableRandom random;
  private final Inspector inspector;
  private final Report report;
  private int inFlight;

  Broadcasts(
      List<Child> members,
      Lifetimes lifetimes,
      Traffic traffic,
      SplittableRandom random,
      Inspector inspector,
      Report report) {
    this.members = members;
    this.lifetimes = lifetimes;
    this.traffic = traffic;
    this.random = random;
    this.inspector = inspector;
    this.report = report;
  }

  void step() {
    if (inFlight >= MOST_IN_FLIGHT || lifetimes.regions.isEmpty()) {
      return;
    }
    Region.Cell cell = traffic.region().mostlyLargeCell(random);
    if (Traffic.isFree(cell)) {
      long size = random.nextInt(20) == 0 ? 0 : random.nextLong(cell.size() + 1);
      Dice.pick(random, members, Child::isAwake)
          .ifPresent(
              submitter ->
                  traffic.end(cell, size, false).ifPresent(it -> start(submitter, it, size)));
    }
  }

  private void start(Child submitter, Operation.End source, long size) {
    Duration timeout = traffic.timeout();
    List<Part> parts = new ArrayList<>();
    source.cell().busy = true;
    for (int tries = random.nextInt(MOST_TARGETS); tries >= 0; tries--) {
      Dice.pick(random, traffic.region().cells, it -> Traffic.isFree(it) && it.size() >= size)
          .flatMap(cell -> traffic.end(cell, size, true))
          .map(it -> new Operation(Operation.Kind.PUT, submitter, source, it, size, timeout))
          .ifPresent(
              put -> {
                put.target().cell().busy = true;
                parts.add(new Part(put, put.forbiddenBy()));
              });
    }
    if (parts.isEmpty()) {
      source.cell().busy = false;
      return;
    }
    Traffic.Flight flight = traffic.takeOff();
    inFlight++;
    report.count("broadcasts");
    submitter.call(
        "run BROADCAST %s %d %s %d %b"
            .formatted(
                source.slice(size),
                parts.size(),
                parts.stream().map(it -> it.put.target().slice(size)).collect(joining(" ")),
                timeout.toNanos(),
                random.nextBoolean()),
        timeout.plus(Traffic.LATENESS),
        result -> {
          judge(parts, result, flight.isInACalm());
          finish(parts, flight, result.toString());
        },
        () -> {
          parts.stream()
              .filter(it -> it.forbiddenBy.isEmpty())
              .forEach(it -> it.put.leaveUnknown());
          finish(parts, flight, "the submitter was killed");
        });
  }

  private void judge(List<Part> parts, Words result, boolean calm) {
    List<Words> sections = result.sections();
    List<Words> ofParts = sections.subList(1, sections.size());
    long completed = ofParts.stream().filter(Broadcasts::isCompleted).count();
    report.check(
        "a part for each target",
        ofParts.size() == parts.size()
            && isCompleted(sections.getFirst()) == (completed == parts.size()),
        () -> "a broadcast to %d targets gave: %s".formatted(parts.size(), result));
    report.add("broadcasts: parts completed", completed);
    for (int i = 0; i < parts.size(); i++) {
      traffic.judge(parts.get(i).put, ofParts.get(i), parts.get(i).forbiddenBy, calm);
    }
  }

  private static boolean isCompleted(Words result) {
    return result.toString().strip().startsWith("COMPLETED");
  }

  private void finish(List<Part> parts, Traffic.Flight flight, String result) {
    inFlight--;
    flight.land();
    parts.getFirst().put.source().cell().busy = false;
    for (int i = 0; i < parts.size(); i++) {
      Operation put = parts.get(i).put;
      put.target().cell().lastEvent =
          "part %d of a broadcast, a %s, which gave: %s".formatted(i, put, result);
      inspector.inspect(put.target().cell());
    }
  }
}
