package dev.remora.internal.benchmarks.broadcast;

import static dev.remora.internal.benchmarks.broadcast.Bridge.RECEIVERS;

import com.sun.management.OperatingSystemMXBean;
import dev.remora.internal.benchmarks.links.Shaping;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Times deliveries with and without a fault. Each has new contents, which are checked after it. */
final class Trials {
  /** {@code load} is the share of all cores' time in which they were busy. */
  record Healthy(double seconds, Duration publishing, double load) {}

  /** The seconds of the other receivers, and the place in the chain of the one with the fault. */
  record Faulty(double seconds, OptionalInt place) {}

  private static final long WARM_UP_BYTES = 64 << 20;
  private static final int KILLED_PLACE = 3;

  /** Receivers join in about the order of their numbers, so this one is early in the chain. */
  private static final int SLOW = 1;

  /** A slow receiver at a later place has few behind it to hold up, so its round is run again. */
  private static final int LAST_SLOW_PLACE = 5;

  private static final int SLOW_TRIES = 3;

  /** The links get this many times the rate while the slow receiver catches up. */
  private static final int CATCH_UP = 4;

  private final OperatingSystemMXBean machine =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private final Bridge bridge;
  private final Group group;
  private final int megabits;
  private OptionalInt dead = OptionalInt.empty();

  Trials(Bridge bridge, Group group, int megabits) {
    this.bridge = bridge;
    this.group = group;
    this.megabits = megabits;
  }

  void warmUp(Way way, List<Integer> receivers) {
    Delivery delivery = way.start(group, receivers, WARM_UP_BYTES);
    delivery.secondsFor(group, receivers);
    delivery.finish(group);
  }

  Healthy healthy(Way way, List<Integer> receivers) {
    group.prepare();
    // Each reading covers the time since the one before.
    machine.getCpuLoad();
    Delivery delivery = way.start(group, receivers, Group.BYTES);
    double seconds = delivery.secondsFor(group, receivers);
    double load = machine.getCpuLoad();
    delivery.finish(group);
    group.check(receivers);
    return new Healthy(seconds, delivery.publishing(), load);
  }

  /** One receiver's link is at a tenth from before the start until the others have all bytes. */
  Faulty withSlow(Way way) {
    Faulty outcome = tryWithSlow(way, SLOW);
    for (int i = 1; i < SLOW_TRIES && outcome.place().orElse(0) > LAST_SLOW_PLACE; i++) {
      outcome = tryWithSlow(way, SLOW);
    }
    return outcome;
  }

  private Faulty tryWithSlow(Way way, int slow) {
    group.prepare();
    bridge.limit(slow, megabits / 10);
    Flows before = bridge.flows();
    Delivery delivery = way.start(group, RECEIVERS, Group.BYTES);
    double seconds = delivery.secondsFor(group, allBut(slow));
    OptionalInt place = placeOf(slow, bridge.flows().since(before));
    Bridge.NODES.forEach(node -> bridge.limit(node, CATCH_UP * megabits));
    delivery.secondsFor(group, RECEIVERS);
    Bridge.NODES.forEach(node -> bridge.limit(node, megabits));
    delivery.finish(group);
    group.check(RECEIVERS);
    return new Faulty(seconds, place);
  }

  /** Leaves a receiver dead, which only the next call of this method replaces. */
  Faulty withKilled(Way way) {
    if (dead.isPresent()) {
      group.replace(dead.getAsInt());
      warmUp(way, RECEIVERS);
    }
    group.prepare();
    Flows before = bridge.flows();
    Delivery delivery = way.start(group, RECEIVERS, Group.BYTES);
    long halfNanos = (long) (0.5e9 * Group.BYTES / Shaping.payloadRate(megabits));
    new CompletableFuture<Boolean>()
        .completeOnTimeout(true, halfNanos, TimeUnit.NANOSECONDS)
        .join();
    Flows flows = bridge.flows().since(before);
    OptionalInt place = OptionalInt.of(KILLED_PLACE);
    int victim =
        RECEIVERS.stream()
            .filter(it -> placeOf(it, flows).equals(place))
            .findFirst()
            .orElseThrow(() -> new RunFailure("no receiver is at place " + KILLED_PLACE));
    group.kill(victim);
    dead = OptionalInt.of(victim);
    double seconds = delivery.secondsFor(group, allBut(victim));
    group.down(victim);
    delivery.finish(group);
    group.check(allBut(victim));
    return new Faulty(seconds, place);
  }

  private static OptionalInt placeOf(int receiver, Flows flows) {
    return flows.placeOf(Bridge.address(receiver), Bridge.address(Bridge.SOURCE));
  }

  private static List<Integer> allBut(int receiver) {
    return RECEIVERS.stream().filter(it -> it != receiver).toList();
  }
}
