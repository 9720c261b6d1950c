package dev.remora.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.os.Spinner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fixed pool whose idle threads spin for a moment before they park, so that a steady stream of
 * short tasks never pays for waking a thread.
 */
public final class SpinningExecutor extends AbstractExecutorService {

  private static final ThreadLocal<@Nullable SpinningExecutor> OF_THREAD = new ThreadLocal<>();

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final List<Worker> workers = new ArrayList<>();
  private final AtomicInteger spinners = new AtomicInteger();
  private final CountDownLatch running;
  private final Duration spin;
  private volatile boolean shutDown;

  private SpinningExecutor(int threads, Duration spin) {
    running = new CountDownLatch(threads);
    this.spin = spin;
  }

  /** Whether the caller runs on one of these pools, and nothing waits for its thread. */
  public static boolean isOtherwiseIdle() {
    SpinningExecutor own = OF_THREAD.get();
    return own != null && own.tasks.isEmpty();
  }

  /** Whether the caller runs on that pool. */
  public static boolean isCurrent(Executor pool) {
    return pool.equals(OF_THREAD.get());
  }

  static SpinningExecutor start(int threads, Duration spin, ThreadFactory factory) {
    var executor = new SpinningExecutor(threads, spin);
    for (int i = 0; i < threads; i++) {
      executor.workers.add(executor.new Worker(factory));
    }
    executor.workers.forEach(worker -> worker.thread.start());
    return executor;
  }

  @Override
  public void execute(Runnable task) {
    if (shutDown) {
      throw new RejectedExecutionException("the executor has been shut down");
    }
    tasks.add(task);
    wakeOneUnlessSpinning();
  }

  private void wakeOneUnlessSpinning() {
    if (spinners.get() > 0) {
      return;
    }
    for (int i = 0; i < workers.size(); i++) {
      Worker worker = workers.get(i);
      if (worker.parked.get() && worker.parked.compareAndSet(true, false)) {
        LockSupport.unpark(worker.thread);
        return;
      }
    }
  }

  @Override
  public void shutdown() {
    shutDown = true;
    workers.forEach(worker -> LockSupport.unpark(worker.thread));
  }

  @Override
  public List<Runnable> shutdownNow() {
    shutdown();
    return Stream.generate(tasks::poll).takeWhile(Objects::nonNull).toList();
  }

  @Override
  public boolean isShutdown() {
    return shutDown;
  }

  @Override
  public boolean isTerminated() {
    return running.getCount() == 0;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return running.await(timeout, unit);
  }

  private final class Worker {
    final Thread thread;
    final Spinner spinner = new Spinner(spin);
    final AtomicBoolean parked = new AtomicBoolean();

    Worker(ThreadFactory factory) {
      thread = requireNonNull(factory.newThread(this::work));
    }

    private void work() {
      OF_THREAD.set(SpinningExecutor.this);
      while (!shutDown || !tasks.isEmpty()) {
        Runnable task = tasks.poll();
        if (task == null) {
          if (!spinUntilTask()) {
            park();
          }
        } else {
          // Submitters woke nobody while this thread spun, and its task may be a long one.
          if (workers.size() > 1 && !tasks.isEmpty()) {
            wakeOneUnlessSpinning();
          }
          run(task);
        }
      }
      running.countDown();
    }

    private void run(Runnable task) {
      try {
        task.run();
      } catch (Throwable thrown) {
        thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
      }
    }

    private boolean spinUntilTask() {
      spinners.incrementAndGet();
      spinner.reset();
      while (tasks.isEmpty() && !shutDown && spinner.spin()) {}
      spinners.decrementAndGet();
      return !tasks.isEmpty();
    }

    private void park() {
      parked.set(true);
      while (parked.get() && tasks.isEmpty() && !shutDown) {
        Thread.interrupted(); // A task may have left the flag set, and park would then spin.
        LockSupport.park(this);
      }
      parked.set(false);
    }
  }
}
