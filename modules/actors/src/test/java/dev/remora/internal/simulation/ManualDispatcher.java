package dev.remora.internal.simulation;

import com.typesafe.config.Config;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;

/** A Pekko dispatcher without threads. Its tasks wait until the test runs them. */
public final class ManualDispatcher extends ExecutorServiceConfigurator {
  /** Pekko makes the dispatchers from their class name, so they can share only static state. */
  static final Tasks TASKS = new Tasks();

  /** Called by Pekko. */
  public ManualDispatcher(Config config, DispatcherPrerequisites prerequisites) {
    super(config, prerequisites);
  }

  @Override
  public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
    return () -> TASKS;
  }

  /** Any thread may add a task. */
  static final class Tasks extends AbstractExecutorService {
    private final List<Runnable> waiting = new ArrayList<>();

    /**
     * An actor's task is always the same object, so a rank holds that actor back for many turns.
     */
    @SuppressWarnings("IdentityHashMapUsage")
    private final Map<Runnable, Integer> ranks = new IdentityHashMap<>();

    private SplittableRandom random;

    /** With null, tasks run in the order in which they came. */
    synchronized void shuffle(SplittableRandom source) {
      random = source;
      ranks.clear();
    }

    /** Returns null if no task waits. */
    synchronized Runnable take() {
      if (waiting.isEmpty()) {
        return null;
      }
      if (random == null) {
        return waiting.removeFirst();
      }
      if (random.nextInt(20) == 0) {
        ranks.clear();
      }
      Runnable first =
          Collections.min(
              waiting,
              Comparator.comparing(task -> ranks.computeIfAbsent(task, _ -> random.nextInt())));
      waiting.remove(first);
      return first;
    }

    @Override
    public synchronized void execute(Runnable task) {
      waiting.add(task);
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
