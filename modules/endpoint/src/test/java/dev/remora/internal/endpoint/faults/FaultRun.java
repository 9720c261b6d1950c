package dev.remora.internal.endpoint.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.endpoint.ClusterKey;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.client.Catalog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Hits a busy cluster with one fault after another. {@code deploy/endpoint-fault-test} runs it. */
public final class FaultRun {
  private enum Fault {
    CUT_AND_KILL,
    FREEZE_AND_KILL,
    HALVES,
    STOP,
    REMOVAL,
    BROKEN_LINK,
    KILL,
    FREEZE,
    /** Longer than remoting remembers a quarantine, and than any timeout. */
    LONG_CUT
  }

  private static final String WITNESS = "only on ";
  private static final List<Integer> SURVIVORS = List.of(1, 2);

  private final Lab lab;
  private final Workload workload;
  private final Random random;

  private FaultRun(Lab lab, Workload workload, long seed) {
    this.lab = lab;
    this.workload = workload;
    random = new Random(seed);
  }

  /**
   * Takes the namespaces' prefix, a folder, the launcher, libfaketime, the seconds and the seed.
   */
  public static void main(String[] args) throws Exception {
    // A wait that has been given up may have left its thread behind.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (_, failure) -> {
              failure.printStackTrace(System.out);
              Runtime.getRuntime().halt(1);
            });
    long seed = Long.parseLong(args[5]);
    try (var lab = new Lab(args[0], Path.of(args[1]), Path.of(args[2]), args[3])) {
      ClusterKey.generate(lab.key());
      lab.mend();
      lab.awaitOneCluster();
      try (var workload = new Workload(lab.key(), seed)) {
        new FaultRun(lab, workload, seed).run(Duration.ofSeconds(Long.parseLong(args[4])));
      }
    }
  }

  private void run(Duration length) throws Exception {
    long start = System.nanoTime();
    int faults = 0;
    for (; System.nanoTime() - start < length.toNanos(); faults++) {
      // The long cut comes once.
      Fault fault =
          Fault.values()[
              faults < Fault.values().length ? faults : random.nextInt(Fault.values().length - 1)];
      List<Integer> nodes = new ArrayList<>(Lab.NODES);
      Collections.shuffle(nodes, random);
      System.out.printf(
          "%4d s  %s of %s%n",
          TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start), fault, nodes);
      survive(fault, nodes);
    }
    workload.stop();
    workload.histories.forEach(
        (name, history) -> {
          if (!history.isLinearizable()) {
            throw new AssertionError(
                "no order explains the history of '" + name + "':\n" + history);
          }
        });
    recoverFromTwoLostMachines();
    Catalog catalog = workload.catalog(1);
    catalog.list().forEach(it -> catalog.remove(it.name()));
    Lab.await(
        "empty nodes", () -> SURVIVORS.stream().allMatch(it -> lab.gauge(it, "used_bytes") == 0));
    System.out.printf(
        "%d faults; %d operations answered and %d refused; linearizable, and nothing lost or"
            + " left%n",
        faults, workload.answered.get(), workload.refused.get());
  }

  /**
   * Each node gets a value that only it holds, and must still have it afterwards, unless it was
   * killed.
   */
  private void survive(Fault fault, List<Integer> nodes) throws Exception {
    Map<Integer, Long> witnesses = new HashMap<>();
    for (int node : nodes) {
      witnesses.put(node, workload.nextValue());
      untilDone(() -> workload.put(node, WITNESS + node, witnesses.get(node), 1));
    }
    strike(fault, nodes).ifPresent(witnesses::remove);
    lab.mend();
    lab.awaitOneCluster();
    witnesses.forEach(
        (node, value) ->
            untilDone(
                () -> {
                  long found = workload.get(nodes.getLast(), WITNESS + node);
                  if (found != value) {
                    throw new AssertionError(
                        "node %d had %d, and now has %d".formatted(node, value, found));
                  }
                }));
    long answered = workload.answered.get();
    Lab.await(
        "copies and answers",
        () ->
            workload.answered.get() > answered + 20
                && workload.catalog(1).list().stream()
                    .allMatch(it -> it.holders().size() >= it.copies()));
  }

  /** Half of the nodes cannot know that the others have died, until an operator says so. */
  private void recoverFromTwoLostMachines() throws InterruptedException {
    long value = workload.nextValue();
    workload.put(2, WITNESS + 2, value, 1);
    workload.put(3, WITNESS + 3, workload.nextValue(), 1);
    lab.cut(List.of(3, 4), Lab.NODES);
    lab.kill(3);
    lab.kill(4);
    Lab.await("a refusal", () -> SURVIVORS.stream().noneMatch(lab::isReady));

    assertThat(workload.catalog(1).recover())
        .containsExactly(Lab.address(3).toString(), Lab.address(4).toString());

    untilDone(() -> assertThat(workload.get(1, WITNESS + 2)).isEqualTo(value));
    Lab.await("the end of a lost name", () -> workload.catalog(1).find(WITNESS + 3).isEmpty());
  }

  /** Returns the node whose own value may be gone. */
  private Optional<Integer> strike(Fault fault, List<Integer> nodes) throws InterruptedException {
    int first = nodes.get(0);
    int second = nodes.get(1);
    switch (fault) {
      case KILL -> lab.kill(first);
      case STOP -> lab.stop(first);
      case FREEZE, FREEZE_AND_KILL -> lab.freeze(second);
      case CUT_AND_KILL, LONG_CUT -> lab.cut(List.of(second), nodes);
      case HALVES -> lab.cut(nodes.subList(0, 2), nodes.subList(2, 4));
      case BROKEN_LINK -> lab.cut(List.of(first), List.of(second));
      case REMOVAL -> {
        untilDone(
            () ->
                workload
                    .catalog(second)
                    .find(WITNESS + first)
                    .ifPresent(it -> workload.catalog(second).remove(it.name())));
        lab.cut(List.of(first), nodes);
        Lab.await(
            "the removal of an empty node", () -> lab.gauge(second, "members") < nodes.size());
      }
    }
    // The fault lasts while the clients go on.
    Thread.sleep(
        fault == Fault.LONG_CUT
            ? 200_000
            : random.nextLong(fault == Fault.STOP || fault == Fault.REMOVAL ? 0 : 3000, 9000));
    if (fault == Fault.CUT_AND_KILL || fault == Fault.FREEZE_AND_KILL) {
      lab.kill(first);
      Thread.sleep(random.nextLong(5000));
    }
    return Set.of(Fault.KILL, Fault.CUT_AND_KILL, Fault.FREEZE_AND_KILL, Fault.REMOVAL)
            .contains(fault)
        ? Optional.of(first)
        : Optional.empty();
  }

  /** A node may refuse for a moment, but never says that the name is unknown. */
  private static void untilDone(Runnable action) {
    Lab.await(
        "an answer",
        () -> {
          try {
            action.run();
            return true;
          } catch (Problem problem) {
            if (problem.kind() == Problem.Kind.UNKNOWN_NAME
                || problem.kind() == Problem.Kind.MISMATCH) {
              throw problem;
            }
            System.out.println("        again: " + problem.getMessage());
            return false;
          }
        });
  }
}
