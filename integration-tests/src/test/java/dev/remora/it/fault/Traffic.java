package dev.remora.it.fault;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Starts random operations, and judges their results. */
final class Traffic {
  private static final int MOST_IN_FLIGHT = Pace.IS_EMULATED ? 12 : 48;
  private static final Duration LONG_TIMEOUT = Pace.seconds(20);

  /** How long after its deadline a loaded node may give a result. */
  static final Duration LATENESS = Pace.seconds(10);

  enum Weather {
    /** Faults happen, and timeouts may be short. One that runs out may fail its neighbours. */
    STORM,
    /** Nothing new goes wrong. */
    CLEARING,
    /** Operations with live handles must complete. */
    CALM
  }

  private final List<Child> members;
  private final Lifetimes lifetimes;
  private final SplittableRandom random;
  private final Inspector inspector;
  private final Report report;
  private Weather weather = Weather.CLEARING;
  private long period;
  private int inFlight;
  private int moves;
  private int fromEarlierPeriods;

  Traffic(
      List<Child> members,
      Lifetimes lifetimes,
      SplittableRandom random,
      Inspector inspector,
      Report report) {
    this.members = members;
    this.lifetimes = lifetimes;
    this.random = random;
    this.inspector = inspector;
    this.report = report;
  }

  /** An operation of any kind that is under way. */
  final class Flight {
    private final long begunIn = period;

    boolean isInACalm() {
      return weather == Weather.CALM && begunIn == period;
    }

    void land() {
      inFlight--;
      if (begunIn != period) {
        fromEarlierPeriods--;
      }
    }
  }

  Flight takeOff() {
    inFlight++;
    report.count("operations");
    return new Flight();
  }

  void turn(Weather next) {
    weather = next;
    period++;
    fromEarlierPeriods = inFlight;
  }

  /** Whether all operations from before the last turn have ended. */
  boolean hasCaughtUp() {
    return fromEarlierPeriods == 0;
  }

  boolean isCalm() {
    return weather == Weather.CALM;
  }

  boolean isIdle() {
    return inFlight == 0;
  }

  void step() {
    for (int tries = 0; tries < 16 && moves < MOST_IN_FLIGHT; tries++) {
      if (!lifetimes.regions.isEmpty()) {
        choose().ifPresent(this::start);
      }
    }
  }

  private Optional<Operation> choose() {
    Region from = region();
    Region to = region();
    // Cells of one index have about one size.
    int index = random.nextInt(Math.min(from.cells.size(), to.cells.size()));
    Region.Cell source = from.cells.get(index);
    Region.Cell target = from.equals(to) ? Dice.pick(random, to.cells) : to.cells.get(index);
    if (source.equals(target) || !isFree(source) || !isFree(target)) {
      return Optional.empty();
    }
    long most = Math.min(source.size(), target.size());
    long size =
        switch (random.nextInt(20)) {
          case 0 -> 0;
          case 1, 2, 3, 4 -> most;
          default -> random.nextLong(most + 1);
        };
    var kind = Dice.pick(random, List.of(Operation.Kind.values()));
    return Dice.pick(random, members, Child::isAwake)
        .flatMap(
            submitter ->
                end(source, size, false)
                    .flatMap(
                        a ->
                            end(target, size, true)
                                .map(b -> new Operation(kind, submitter, a, b, size, timeout()))));
  }

  /** Mostly a live one. */
  Region region() {
    List<Region> some =
        switch (random.nextInt(120)) {
          case 0, 1 -> lifetimes.released;
          case 2 -> lifetimes.orphans;
          default -> lifetimes.regions;
        };
    return Dice.pick(random, some.isEmpty() ? lifetimes.regions : some);
  }

  static boolean isFree(Region.Cell cell) {
    return !cell.busy && cell.hole == null;
  }

  /** Mostly with a handle that should work. */
  Optional<Operation.End> end(Region.Cell cell, long size, boolean written) {
    boolean any = !cell.region.isLive() || random.nextInt(16) == 0;
    Predicate<Handle> works = it -> it.isSurelyLive() && !(written && it.readOnly);
    return Dice.pick(random, cell.region.handles, it -> it.covers(cell) && (any || works.test(it)))
        .map(
            it -> new Operation.End(it, cell, cell.from + random.nextLong(cell.size() - size + 1)));
  }

  /** The short ones are spread evenly by magnitude, from 65 microseconds to 2 seconds. */
  Duration timeout() {
    return weather == Weather.STORM && random.nextInt(3) == 0
        ? Duration.ofNanos((long) Math.pow(2, random.nextDouble(16, 31)))
        : LONG_TIMEOUT;
  }

  private void start(Operation op) {
    Optional<String> forbiddenBy = op.forbiddenBy();
    Flight flight = takeOff();
    moves++;
    op.source().cell().busy = true;
    op.target().cell().busy = true;

    if (op.isForwarded()) {
      report.count("operations forwarded");
    }
    long spare = random.nextLong(op.target().cell().to - op.target().offset() - op.size() + 1);
    op.submitter()
        .call(
            op.request(
                random.nextBoolean() ? Shape.PLAIN : Dice.pick(random, List.of(Shape.values())),
                spare,
                random.nextBoolean()),
            op.timeout().plus(LATENESS),
            result -> {
              judge(op, result, forbiddenBy, flight.isInACalm());
              finish(op, flight, result.toString());
            },
            () -> {
              report.count("results: none, the submitter was killed");
              if (forbiddenBy.isEmpty()) {
                op.leaveUnknown();
              }
              finish(op, flight, "the submitter was killed");
            });
  }

  void judge(Operation op, Words result, Optional<String> forbiddenBy, boolean calm) {
    String outcome = result.next();
    report.count("results: " + outcome + " " + result.next());
    boolean completed = outcome.equals("COMPLETED");
    Supplier<String> story = () -> op + " gave: " + result;
    if (forbiddenBy.isPresent()) {
      report.check(forbiddenBy.get(), !completed, story);
      return;
    }
    if (calm && op.hasLiveHandles()) {
      report.check("completes when calm", completed, story);
    }
    if (completed) {
      report.check("byte count", result.number() == op.size(), story);
      report.add("bytes moved", op.size());
      op.applyToModel();
    } else if (outcome.equals("UNKNOWN")) {
      op.leaveUnknown();
    }
  }

  private void finish(Operation op, Flight flight, String result) {
    moves--;
    flight.land();
    op.source().cell().busy = false;
    op.target().cell().lastEvent = op + ", which gave: " + result;
    inspector.inspect(op.target().cell());
  }
}
