package dev.remora.internal.poller;

import dev.remora.internal.runtime.Clock;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** The way to wake a {@link Poller}. Thread-safe. */
public final class PollerRef {
  final int number;

  /** The paths that have been woken, and that the poller has not looked at yet. */
  final Queue<Path> woken = new ConcurrentLinkedQueue<>();

  /** Set while the poller runs, or a message that makes it run is on its way. */
  final AtomicBoolean running = new AtomicBoolean();

  private final ActorRef<Poller.Poll> actor;

  /** Starts the poller as a child of {@code parent}. */
  PollerRef(ActorContext<?> parent, Clock clock, int number, String name, Props dispatcher) {
    this.number = number;
    actor = parent.spawn(Poller.create(clock, woken, running), name, dispatcher);
  }

  void schedule(Path path) {
    woken.add(path);
    if (!running.get() && !running.getAndSet(true)) {
      actor.tell(Poller.Poll.NOW);
    }
  }
}
