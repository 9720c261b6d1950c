package dev.remora.internal.benchmarks.pair;

import java.util.List;

/** The submitting JVM's threads, before and after its node connected to the idle peers. */
public record ThreadCounts(Count before, Count after) {
  /** Remora's own threads, and all. The rest are Pekko's and the JVM's, whose pools are elastic. */
  public record Count(int remora, int all) {
    static Count now() {
      List<String> names =
          Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
      return new Count((int) names.stream().filter(Count::isRemoras).count(), names.size());
    }

    /** Pekko's threads start with the name of the actor system, which is "remora" too. */
    private static boolean isRemoras(String name) {
      return name.startsWith("remora") && !name.matches("remora-(pekko|scheduler).*");
    }
  }
}
