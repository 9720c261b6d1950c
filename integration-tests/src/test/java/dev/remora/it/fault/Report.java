package dev.remora.it.fault;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What a run did, and the violation that ended it, if any. */
final class Report {
  /** A run that did less has shown too little to pass. */
  private static final Map<String, Integer> MINIMUM =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("operations", 1000),
              Map.entry("checks: cell contents", 1000),
              Map.entry("checks: completes when calm", 50),
              Map.entry("checks: dead handle", 20),
              Map.entry("checks: read-only target", 5),
              Map.entry("checks: released memory", 1),
              Map.entry("checks: no add lost", 100),
              Map.entry("checks: message bytes", 100),
              Map.entry("checks: nothing leaks", 3),
              Map.entry("broadcasts: parts completed", 20),
              Map.entry("checks: fetched bytes", 10),
              Map.entry("publications: targets filled", 10),
              Map.entry("publications: withdrawn", 5),
              Map.entry("faults: cut", 1),
              Map.entry("faults: freeze", 1),
              Map.entry("faults: kill and restart", 1)));

  private final Map<String, Long> counts = new TreeMap<>();
  private final List<String> violations = new ArrayList<>();

  void count(String what) {
    add(what, 1);
  }

  void add(String what, long amount) {
    counts.merge(what, amount, Long::sum);
  }

  /** Counts a check, and throws if it does not hold. */
  void check(String name, boolean holds, Supplier<String> otherwise) {
    count("checks: " + name);
    if (!holds) {
      throw new Violation(name + ": " + otherwise.get());
    }
  }

  void violated(Violation violation) {
    violations.add(violation.getMessage());
  }

  List<String> violations() {
    return violations;
  }

  boolean passed() {
    return violations.isEmpty() && shortfalls().isEmpty();
  }

  private List<String> shortfalls() {
    return MINIMUM.keySet().stream()
        .filter(what -> counts.getOrDefault(what, 0L) < MINIMUM.get(what))
        .toList();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    counts.forEach((what, count) -> text.append("%,18d  %s%n".formatted(count, what)));
    text.append("%,18d  violations%n".formatted(violations.size()));
    violations.forEach(it -> text.append("VIOLATION %s%n".formatted(it)));
    if (violations.isEmpty()) {
      shortfalls().forEach(it -> text.append("TOO FEW %s%n".formatted(it)));
    }
    return text.toString();
  }
}
