package dev.remora.it.fault;

import dev.remora.internal.transport.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Makes, shares, revokes and releases regions, and keeps some dead ones for their handles. */
final class Lifetimes {
  private static final int REGIONS_PER_NODE = 4;
  private static final int HANDLES_PER_REGION = 8;
  private static final int DEAD_REGIONS = 6;

  /** Those that are live or being released. */
  final List<Region> regions = new ArrayList<>();

  final List<Region> released = new ArrayList<>();

  /** Those of killed nodes. */
  final List<Region> orphans = new ArrayList<>();

  private final List<Child> members;
  private final Set<Child> creating = new HashSet<>();
  private final SplittableRandom random;
  private final Inspector inspector;
  private final Report report;
  private long lastNumber;

  Lifetimes(List<Child> members, SplittableRandom random, Inspector inspector, Report report) {
    this.members = members;
    this.random = random;
    this.inspector = inspector;
    this.report = report;
  }

  void step() {
    members.stream().filter(Child::isAwake).forEach(this::replenish);
    Dice.pick(random, regions, it -> it.isLive() && it.owner.isAwake())
        .ifPresent(
            region -> {
              int roll = random.nextInt(100);
              if (roll < 2) {
                release(region);
              } else if (roll < 3) {
                handOver(region);
              } else if (roll < 45) {
                share(region);
              } else if (roll < 65) {
                revoke(region);
              } else if (roll < 80) {
                inspector.audit(region);
              }
            });
  }

  /** The node is gone. */
  void bury(Child node) {
    regions.stream().filter(it -> it.owner.equals(node)).forEach(orphans::add);
    regions.removeIf(it -> it.owner.equals(node));
    orphans.subList(0, Math.max(0, orphans.size() - DEAD_REGIONS)).clear();
  }

  void auditAll() {
    regions.forEach(inspector::audit);
    released.stream().filter(it -> it.registered).forEach(inspector::inspectSealed);
  }

  void releaseAll() {
    regions.stream().filter(Region::isLive).toList().forEach(this::release);
  }

  private void replenish(Child node) {
    long owned = regions.stream().filter(it -> it.owner.equals(node)).count();
    if (owned >= REGIONS_PER_NODE || !creating.add(node)) {
      return;
    }
    Region region = new Region(++lastNumber, node, random);
    long seed = random.nextLong();
    node.ask(
        "create %d %b %d %d".formatted(region.number, region.registered, region.size(), seed),
        answer -> {
          creating.remove(node);
          region.handles.add(new Handle(region, answer.buffer(), 0, false));
          if (!region.registered) {
            report.check(
                "new region is zero", answer.number() == region.checksum(), region::toString);
          }
          Bytes.fill(region.expected, seed);
          regions.add(region);
          report.count(region.registered ? "memory: registered" : "memory: allocated");
        },
        () -> creating.remove(node));
  }

  private void share(Region region) {
    if (region.handles.size() >= HANDLES_PER_REGION) {
      Dice.pick(random, region.handles, it -> it.revoked)
          .ifPresentOrElse(region.handles::remove, () -> revoke(region));
      return;
    }
    int count = region.cells.size();
    int first = random.nextBoolean() ? 0 : random.nextInt(count);
    int last = random.nextBoolean() ? count - 1 : random.nextInt(first, count);
    long from = region.cells.get(first).from;
    long size = region.cells.get(last).to - from;
    boolean readOnly = random.nextInt(4) == 0;
    long lease = random.nextInt(4) == 0 ? random.nextLong(1_000_000, 1_000_000_000) : 0;
    long askedAt = System.nanoTime();
    region.owner.ask(
        "share %d %b %d %d %d".formatted(region.number, readOnly, from, size, lease),
        answer -> {
          Handle handle = new Handle(region, answer.buffer(), from, readOnly);
          if (lease > 0) {
            handle.lease(askedAt, lease);
          }
          region.handles.add(handle);
          report.count(lease > 0 ? "memory: shared with a lease" : "memory: shared");
        });
  }

  /** Prefers a handle that keeps a range unknown. */
  private void revoke(Region region) {
    region.cells.stream()
        .filter(cell -> cell.hole != null && !cell.hole.isSettled())
        .map(cell -> cell.hole.openThrough())
        .filter(handle -> !handle.revoking)
        .findFirst()
        .or(() -> Dice.pick(random, region.handles, it -> !it.revoking))
        .ifPresent(
            handle -> {
              handle.revoking = true;
              region.owner.ask(
                  "revoke %d %s".formatted(region.number, Words.of(handle.buffer)),
                  _ -> {
                    handle.revoked = true;
                    report.count("memory: revoked");
                    region.cells.stream()
                        .filter(it -> it.hole != null && !it.busy)
                        .forEach(inspector::inspect);
                  });
            });
  }

  private void release(Region region) {
    region.state = Region.State.RELEASING;
    region.owner.ask(
        "release " + region.number,
        _ -> {
          region.state = Region.State.RELEASED;
          report.count("memory: released");
          retire(region);
        });
  }

  /** If the holder's release fails, the owner's own settles the matter. */
  private void handOver(Region region) {
    region.state = Region.State.RELEASING;
    region.owner.ask(
        "hand-over " + region.number,
        handed -> {
          Child holder = Dice.pick(random, members, it -> !it.equals(region.owner)).orElseThrow();
          holder.call(
              "release-handed " + handed.next(),
              Child.PATIENCE,
              answer -> {
                if (answer.next().equals("ok")) {
                  region.state = Region.State.RELEASED;
                  report.count("memory: released by another node");
                  region.owner.ask("seal " + region.number, _ -> retire(region));
                } else {
                  report.count("memory: not released by another node");
                  release(region);
                }
              },
              () -> release(region));
        });
  }

  private void retire(Region region) {
    regions.remove(region);
    released.add(region);
    if (released.size() > DEAD_REGIONS) {
      Region oldest = released.removeFirst();
      if (oldest.registered) {
        inspector.inspectSealed(oldest);
      }
      oldest.owner.ask("drop " + oldest.number, _ -> {});
    }
  }
}
