package dev.remora.internal.tcp.io;

import dev.remora.internal.transport.os.Spinner;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A device's one thread. Only {@link #execute} and {@link #close} may be called by others. */
public final class Reactor implements Executor {
  /** Handles one socket's events, on the reactor's thread. */
  public interface Handler {
    /** Does what is possible without blocking. True asks for another turn, ready or not. */
    boolean onReady() throws IOException;

    /** {@link #onReady} threw, or the device is closing. Must close the channel. Idempotent. */
    void onFailure(String why);
  }

  /** An action that waits for its time. */
  public record Timer(long dueNanos, Runnable action) {}

  /** While one socket is polled, the others wait for at most this many empty polls. */
  private static final int POLLS_PER_SELECT = 4;

  private final Selector selector = Selector.open();
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));
  private final Set<SelectionKey> due = new LinkedHashSet<>();
  private final Consumer<SelectionKey> markDue = due::add;
  private final List<SelectionKey> turn = new ArrayList<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private final Spinner spinner;
  private final BusySocket busy = new BusySocket();
  private boolean spinning;

  /** The polls of the busy socket since it last had a request. */
  private int emptyPolls;

  private volatile boolean closing;

  public Reactor(Duration spin) throws IOException {
    spinner = new Spinner(spin);
  }

  public void start() {
    Thread.ofPlatform().daemon().name("remora-tcp").start(this::run);
  }

  /**
   * Once the reactor has stopped, the task is run by the caller, and finds every channel closed.
   */
  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    selector.wakeup();
    if (stopped.isDone()) {
      runTasks();
    }
  }

  public SelectionKey register(SelectableChannel channel, int interest, Handler handler)
      throws IOException {
    return channel.register(selector, interest, handler);
  }

  /** Gives a channel's handler a turn, ready or not. */
  public void prompt(SelectionKey key) {
    due.add(key);
  }

  public Timer after(Duration delay, Runnable action) {
    Timer timer = new Timer(System.nanoTime() + delay.toNanos(), action);
    timers.add(timer);
    return timer;
  }

  public void cancel(@Nullable Timer timer) {
    timers.remove(timer);
  }

  /**
   * Ends a turn of a handler that serves requests, and waits for {@code interest} on its socket.
   * After requests the reactor spins before it sleeps, because more are likely to follow.
   */
  public void awaitRequests(SelectionKey key, int interest, boolean servedAny) {
    if (servedAny) {
      busy.onRequests(key);
      spinner.reset();
      spinning = true;
      emptyPolls = 0;
    }
    busy.await(key, interest);
  }

  public boolean isClosing() {
    return closing;
  }

  /** Closes every channel, and returns when the thread has finished its work. */
  public void close() {
    closing = true;
    selector.wakeup();
    stopped.join();
  }

  private void run() {
    try (selector) {
      try {
        serve();
      } finally {
        List.copyOf(selector.keys()).forEach(key -> fail(key, Sockets.DEVICE_CLOSED));
      }
    } catch (IOException e) {
      Sockets.LOG.log(Level.ERROR, "the TCP transport has stopped", e);
    } finally {
      stopped.complete(true);
      runTasks();
    }
  }

  private void serve() throws IOException {
    while (!closing) {
      select();
      runTasks();
      runTimers();
      turn.addAll(due);
      due.clear();
      turn.forEach(this::handle);
      turn.clear();
    }
    runTasks();
  }

  private void select() throws IOException {
    SelectionKey polled = busy.polled();
    if (polled != null) {
      if (emptyPolls % POLLS_PER_SELECT == 0) {
        selector.selectNow(markDue);
      }
      if (emptyPolls++ > 0 && due.isEmpty()) {
        spin();
      }
      due.add(polled);
    } else if (!due.isEmpty() || !tasks.isEmpty() || spinning) {
      if (selector.selectNow(markDue) == 0 && due.isEmpty() && spinning) {
        spin();
      }
    } else if (!closing) {
      Timer next = timers.peek();
      long millis =
          next == null
              ? 0
              : Math.max(1, TimeUnit.NANOSECONDS.toMillis(next.dueNanos - System.nanoTime()));
      selector.select(markDue, millis);
    }
  }

  private void spin() {
    spinning = spinner.giveWay();
    if (!spinning) {
      busy.release();
    }
  }

  private void handle(SelectionKey key) {
    try {
      if (key.isValid() && ((Handler) key.attachment()).onReady()) {
        due.add(key);
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      fail(key, Sockets.describe(e));
    }
  }

  private static void fail(SelectionKey key, String why) {
    guarded(() -> ((Handler) key.attachment()).onFailure(why));
  }

  private synchronized void runTasks() {
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      guarded(task);
    }
  }

  private void runTimers() {
    while (!timers.isEmpty() && timers.element().dueNanos - System.nanoTime() <= 0) {
      guarded(timers.remove().action);
    }
  }

  private static void guarded(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      Sockets.LOG.log(
          Level.ERROR, "a step of the TCP transport failed; the transport continues", e);
    }
  }
}
