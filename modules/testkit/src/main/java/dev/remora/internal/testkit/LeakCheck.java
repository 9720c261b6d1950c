package dev.remora.internal.testkit;

import dev.remora.internal.memory.Unowned;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the regions and offers without an owner that were made after this check was created. */
public final class LeakCheck {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final int MOST_LINES = 20;

  private record Found(int node, Unowned what) {}

  private final List<Hooks> nodes;
  private final Duration patience;
  private final Set<Found> before;

  public LeakCheck(List<Hooks> nodes, Duration patience) {
    this.nodes = nodes;
    this.patience = patience;
    before = Set.copyOf(look());
  }

  /** Throws if there is a leak, after waiting for releases that are under way. */
  public void assertNone() {
    long start = System.nanoTime();
    List<Found> leaks = leaks();
    while (!leaks.isEmpty() && System.nanoTime() - start < patience.toNanos()) {
      LockSupport.parkNanos(PAUSE_NANOS);
      leaks = leaks();
    }
    if (!leaks.isEmpty()) {
      throw new AssertionError(
          "The test left %d regions or offers behind. Release them, give regions an owner, or use withoutLeakCheck().%s"
              .formatted(
                  leaks.size(),
                  leaks.stream()
                      .limit(MOST_LINES)
                      .map(it -> "\n  node " + it.node + ": " + it.what.description())
                      .collect(Collectors.joining())));
    }
  }

  private List<Found> leaks() {
    return look().stream().filter(it -> !before.contains(it)).toList();
  }

  private List<Found> look() {
    return IntStream.range(0, nodes.size())
        .boxed()
        .flatMap(node -> unowned(nodes.get(node)).stream().map(it -> new Found(node, it)))
        .toList();
  }

  private static List<Unowned> unowned(Hooks node) {
    return node.unowned().toCompletableFuture().join();
  }
}
