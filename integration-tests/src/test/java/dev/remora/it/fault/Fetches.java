package dev.remora.it.fault;

import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Starts fetches, and judges their results. */
final class Fetches {
  private final Traffic traffic;
  private final Inspector inspector;
  private final Report report;

  Fetches(Traffic traffic, Inspector inspector, Report report) {
    this.traffic = traffic;
    this.inspector = inspector;
    this.report = report;
  }

  /** The node keeps the copy until the publication is forgotten. */
  void intoNewRegion(Publication of, Child node) {
    start(
        of,
        node,
        "fetch " + of.handle,
        () -> true,
        result -> {
          report.check(
              "fetched bytes",
              result.number() == of.checksum(),
              () -> "the copy of %s on %s differs from it".formatted(of, node));
          of.holders.add(node);
        },
        _ -> {});
  }

  /** Other operations then overwrite the cell while it still serves, which no fetch may show. */
  void into(Publication of, Operation.End target) {
    Region.Cell cell = target.cell();
    boolean forbidden = target.handle().isSurelyDead() || target.handle().readOnly;
    cell.busy = true;
    start(
        of,
        cell.region.owner,
        "fetch-into %s %s".formatted(of.handle, target.slice(of.size())),
        () -> !forbidden && target.handle().isSurelyLive(),
        result -> {
          report.check("fetch needs a writable target", !forbidden, () -> cell + ": " + result);
          report.count("publications: targets filled");
          MemorySegment.copy(of.bytes, 0, cell.region.expected, target.offset(), of.size());
        },
        outcome -> {
          if (outcome.equals("UNKNOWN") && !forbidden) {
            cell.hole = new Region.Hole(target.offset(), target.offset() + of.size(), null);
          }
          cell.lastEvent = "a fetch of %s, which gave %s".formatted(of, outcome);
          inspector.inspect(cell);
        });
  }

  private void start(
      Publication of,
      Child node,
      String request,
      BooleanSupplier hasLiveTarget,
      Consumer<Words> onCompleted,
      Consumer<String> onOutcome) {
    boolean wasAvailable = of.isAvailable();
    boolean wasWithdrawn = of.state == Publication.State.WITHDRAWN;
    boolean wasOrphan = of.publisher().isGone();
    Traffic.Flight flight = traffic.takeOff();
    of.fetchesLeft--;
    of.fetching++;
    Consumer<String> finish =
        outcome -> {
          of.fetching--;
          flight.land();
          onOutcome.accept(outcome);
        };
    node.ask(
        request,
        result -> {
          String outcome = result.next();
          report.count("results of fetches: " + outcome + " " + result.next());
          boolean completed = outcome.equals("COMPLETED");
          Supplier<String> story = () -> "a fetch of %s by %s gave: %s".formatted(of, node, result);
          if (flight.isInACalm() && wasWithdrawn && !wasOrphan) {
            report.check("withdrawn publication", !completed, story);
          } else if (flight.isInACalm()
              && wasAvailable
              && of.isAvailable()
              && hasLiveTarget.getAsBoolean()) {
            report.check(
                wasOrphan ? "fetch outlives the publisher" : "fetch completes when calm",
                completed,
                story);
          }
          if (completed) {
            report.check("byte count", result.number() == of.size(), story);
            report.add("bytes moved", of.size());
            onCompleted.accept(result);
          }
          finish.accept(outcome);
        },
        () -> finish.accept("UNKNOWN"));
  }
}
