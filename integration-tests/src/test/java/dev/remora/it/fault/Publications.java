package dev.remora.it.fault;

import dev.remora.it.fault.Publication.State;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Publishes cells, has each fetched a few times, withdraws it, and releases its copies. */
final class Publications {
  private static final int MOST_FOR_EACH_NODE = Pace.IS_EMULATED ? 1 : 2;
  private static final int MOST_FETCHES = 10;
  private static final int MOST_FETCHES_AT_ONCE = 3;

  private final List<Publication> all = new ArrayList<>();
  private final List<Child> members;
  private final Lifetimes lifetimes;
  private final Traffic traffic;
  private final Fetches fetches;
  private final SplittableRandom random;
  private final Report report;

  Publications(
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
    this.report = report;
    fetches = new Fetches(traffic, inspector, report);
  }

  void step() {
    if (!lifetimes.regions.isEmpty()) {
      publish(traffic.region().mostlyLargeCell(random));
      Dice.pick(random, all, _ -> true)
          .ifPresent(
              it -> Dice.pick(random, members, Child::isAwake).ifPresent(by -> advance(it, by)));
    }
  }

  /** For the end of a run, when no request is open. */
  void withdrawAll() {
    all.stream()
        .filter(it -> it.state != State.WITHDRAWN)
        .toList()
        .forEach(it -> withdraw(it, Dice.pick(random, members)));
  }

  void releaseCopies() {
    List.copyOf(all).forEach(this::forget);
  }

  private void publish(Region.Cell cell) {
    Child owner = cell.region.owner;
    if (!owner.isAwake()
        || !Traffic.isFree(cell)
        || all.stream().filter(it -> it.publisher().equals(owner)).count() >= MOST_FOR_EACH_NODE) {
      return;
    }
    long size = random.nextInt(20) == 0 ? 0 : random.nextLong(cell.size() + 1);
    traffic
        .end(cell, size, false)
        .ifPresent(it -> publish(new Publication(it, size, random.nextInt(MOST_FETCHES + 1))));
  }

  private void publish(Publication made) {
    Handle handle = made.source.handle();
    boolean wasDead = handle.isSurelyDead();
    Traffic.Flight flight = traffic.takeOff();
    made.source.cell().busy = true;
    all.add(made);
    Runnable giveUp =
        () -> {
          flight.land();
          made.source.cell().busy = false;
          all.remove(made);
        };
    made.publisher()
        .ask(
            "publish " + made.source.slice(made.size()),
            result -> {
              boolean completed = result.next().equals("COMPLETED");
              if (wasDead) {
                report.check("dead handle", !completed, () -> made + " gave: " + result);
              } else if (handle.isSurelyLive()) {
                report.check("publishing completes", completed, () -> made + " gave: " + result);
              }
              if (completed) {
                flight.land();
                made.handle = result.next();
                made.state = State.OPEN;
              } else {
                giveUp.run();
              }
            },
            giveUp);
  }

  private void advance(Publication of, Child node) {
    switch (of.state) {
      case PUBLISHING, WITHDRAWING -> {}
      case OPEN -> {
        // Only in a calm must a fetch do without the publisher, so an orphan waits for one.
        if (of.hasOutlivedItsPublisher() && !traffic.isCalm()) {
          of.fetchesLeft = 2;
        } else if (of.fetchesLeft > 0) {
          fetch(of, node);
        } else if (of.fetching == 0 || (!of.publisher().isGone() && random.nextInt(4) == 0)) {
          withdraw(of, node);
        }
      }
      case IN_DOUBT -> withdraw(of, node);
      case WITHDRAWN -> {
        if (of.fetchesLeft > 0) {
          fetch(of, node);
        } else if (of.fetching == 0) {
          forget(of);
        }
      }
    }
  }

  private void fetch(Publication of, Child node) {
    if (of.fetching >= MOST_FETCHES_AT_ONCE) {
      return;
    }
    if (random.nextBoolean()) {
      fetches.intoNewRegion(of, node);
    } else {
      Dice.pick(
              random,
              traffic.region().cells,
              it -> it.region.owner.isAwake() && Traffic.isFree(it) && it.size() >= of.size())
          .flatMap(cell -> traffic.end(cell, of.size(), true))
          .ifPresent(target -> fetches.into(of, target));
    }
  }

  private void withdraw(Publication of, Child node) {
    Traffic.Flight flight = traffic.takeOff();
    of.state = State.WITHDRAWING;
    node.ask(
        "withdraw " + of.handle,
        result -> {
          boolean completed = result.next().equals("COMPLETED");
          if (flight.isInACalm()) {
            report.check("withdrawal completes when calm", completed, () -> of + ": " + result);
          }
          flight.land();
          of.state = completed ? State.WITHDRAWN : State.IN_DOUBT;
          if (completed) {
            report.count("publications: withdrawn");
            of.source.cell().busy = false;
            of.fetchesLeft = random.nextInt(2);
          }
        },
        () -> {
          flight.land();
          of.state = State.IN_DOUBT;
        });
  }

  private void forget(Publication of) {
    all.remove(of);
    of.holders.forEach(it -> it.ask("release-copies " + of.handle, _ -> {}));
  }
}
