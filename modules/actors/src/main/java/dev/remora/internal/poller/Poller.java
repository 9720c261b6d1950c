package dev.remora.internal.poller;

import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.SpinningExecutor;
import dev.remora.internal.transport.base.TransportException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns the links and channels of its paths: every post and poll happens here.
 *
 * <p>It visits only the paths that are awake, so idle ones cost nothing. A path sleeps when it has
 * no work, or has made no progress for {@code remora.spin}; new work or its device wakes it.
 */
final class Poller extends Actor<Poller.Poll> {
  private static final Logger LOG = LoggerFactory.getLogger(Poller.class);

  /** How long it keeps a thread that no other actor wants. Pekko cannot stop it meanwhile. */
  private static final long LONGEST_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  enum Poll implements DeadLetterSuppression {
    NOW
  }

  private final Queue<Path> woken;
  private final AtomicBoolean running;
  private final Deque<Path> awake = new ArrayDeque<>();
  private final Runnable pollLater = afterOthers(Poll.NOW);

  private Poller(
      ActorContext<Poll> context, Clock clock, Queue<Path> woken, AtomicBoolean running) {
    super(context, clock);
    this.woken = woken;
    this.running = running;
  }

  static Behavior<Poll> create(Clock clock, Queue<Path> woken, AtomicBoolean running) {
    return Behaviors.setup(context -> new Poller(context, clock, woken, running));
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // The thread that is waited for may need this core.
  protected void onMessage(Poll message) {
    long start = clock.nanoTime();
    for (long now = start; ; now = clock.nanoTime()) {
      int count = visitAll(now);
      if (awake.isEmpty() && trySleep()) {
        return;
      }
      if (count == 0) {
        Thread.yield();
      }
      if (!SpinningExecutor.isOtherwiseIdle() || now - start >= LONGEST_TURN_NANOS) {
        pollLater.run();
        return;
      }
    }
  }

  @Override
  protected void onCrash(@Nullable Poll message, TransportException failure) {
    if (message != null) {
      pollLater.run();
    }
  }

  private boolean trySleep() {
    running.set(false);
    return woken.isEmpty() || running.getAndSet(true);
  }

  private int visitAll(long now) {
    for (Path path = woken.poll(); path != null; path = woken.poll()) {
      if (!path.listed) {
        path.listed = true;
        awake.addFirst(path);
      }
    }
    int count = 0;
    for (int left = awake.size(); left > 0; left--) {
      Path path = awake.remove();
      try {
        count += visit(path, now);
      } catch (RuntimeException | AssertionError e) {
        LOG.error(
            "A path to {} crashed. Its work fails, and the poller serves on.", path.peer.node(), e);
        path.onCrash(crashed(e));
      } finally {
        if (path.listed) {
          awake.add(path);
        }
      }
    }
    return count;
  }

  private int visit(Path path, long now) {
    if (path.signalled) {
      path.signalled = false;
    }
    int count = path.isLent() ? 0 : path.pump(now);
    if (count > 0) {
      path.lastProgressNanos = now;
    }
    if (!path.isLent() && now - path.lastProgressNanos < path.spinNanos()) {
      return count;
    }
    // From here on a wake-up lists the path again, so it is enough to look once more.
    path.awake.set(false);
    boolean lent = path.isLent();
    int late = !lent && path.arm() ? path.pump(now) : 0;
    if (late > 0) {
      path.lastProgressNanos = now;
    }
    path.listed = !lent && (late > 0 || path.hasNews());
    return count + late;
  }
}
