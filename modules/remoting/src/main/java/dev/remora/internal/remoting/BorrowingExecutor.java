package dev.remora.internal.remoting;

import dev.remora.internal.runtime.SpinningExecutor;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs a lane's poller on one thread of the default dispatcher, while that has threads to spare.
 * The thread that receives a message can then go on to run its actor, and waiting for another
 * thread to wake would take longer than all the rest of a round trip.
 *
 * <p>A dispatcher that is busy or blocked must not hold up the lanes. So the tasks move to this
 * executor's own threads for a while when it has no other idle thread, or has not started them
 * within milliseconds.
 */
final class BorrowingExecutor extends AbstractExecutorService {
  private static final Executor AFTER_PATIENCE =
      CompletableFuture.delayedExecutor(2, TimeUnit.MILLISECONDS, Runnable::run);
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private enum State {
    /** No task is with the lender. */
    IDLE,
    /** A turn has been asked of the lender. */
    WAITING,
    /** One thread has the tasks. */
    TAKEN
  }

  private final ExecutorService own;
  private final Executor lender;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicReference<State> state = new AtomicReference<>(State.IDLE);
  private final AtomicBoolean watched = new AtomicBoolean();
  private final Runnable turn = this::takeTurn;
  private volatile @Nullable Thread borrowed;
  private volatile boolean hadTurn;
  private volatile boolean lenderIsFit = true;
  private volatile long pauseEndNanos = System.nanoTime();

  BorrowingExecutor(ExecutorService own, Executor lender) {
    this.own = own;
    this.lender = lender;
  }

  /**
   * A task's successors stay on its thread, so a poller changes threads only after it has slept.
   */
  @Override
  public void execute(Runnable task) {
    if (Thread.currentThread().equals(borrowed)) {
      tasks.add(task);
    } else if (mayBorrow() && state.compareAndSet(State.IDLE, State.TAKEN)) {
      tasks.add(task);
      askForTurn();
    } else {
      own.execute(task);
    }
  }

  @Override
  public void shutdown() {
    own.shutdown();
  }

  @Override
  public List<Runnable> shutdownNow() {
    return own.shutdownNow();
  }

  @Override
  public boolean isShutdown() {
    return own.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return own.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return own.awaitTermination(timeout, unit);
  }

  private boolean mayBorrow() {
    return lenderIsFit
        && !own.isShutdown()
        && !SpinningExecutor.isCurrent(own)
        && System.nanoTime() - pauseEndNanos >= 0;
  }

  private void askForTurn() {
    state.set(State.WAITING);
    watch();
    lender.execute(turn);
  }

  private void takeTurn() {
    if (!state.compareAndSet(State.WAITING, State.TAKEN)) {
      return;
    }
    hadTurn = true;
    ForkJoinPool pool = ForkJoinTask.getPool();
    // Another kind of executor cannot say whether it wants its thread back.
    lenderIsFit = pool != null && pool.getAsyncMode();
    if (pool == null || !lenderIsFit || !hasIdleThread(pool)) {
      moveToOwn();
      return;
    }
    borrowed = Thread.currentThread();
    try {
      do {
        tasks.remove().run();
      } while (!tasks.isEmpty() && ForkJoinTask.getQueuedTaskCount() == 0 && hasIdleThread(pool));
    } finally {
      borrowed = null;
      if (tasks.isEmpty()) {
        state.set(State.IDLE);
      } else {
        askForTurn();
      }
    }
  }

  /** While another thread is idle, no work of the application waits for the borrowed one. */
  private static boolean hasIdleThread(ForkJoinPool pool) {
    return pool.getActiveThreadCount() < pool.getParallelism();
  }

  private void watch() {
    if (!watched.get() && !watched.getAndSet(true)) {
      hadTurn = false;
      AFTER_PATIENCE.execute(this::check);
    }
  }

  private void check() {
    if (!hadTurn && state.compareAndSet(State.WAITING, State.TAKEN)) {
      moveToOwn();
    }
    watched.set(false);
    if (state.get() == State.WAITING) {
      watch();
    }
  }

  private void moveToOwn() {
    pauseEndNanos = System.nanoTime() + PAUSE_NANOS;
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      own.execute(task);
    }
    state.set(State.IDLE);
  }
}
