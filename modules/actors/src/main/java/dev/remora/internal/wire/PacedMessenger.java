package dev.remora.internal.wire;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;

/**
 * Keeps only a window of messages on their way to each node, and queues the rest in order.
 * Thread-safe.
 *
 * <p>Remoting has one queue for each node, and drops what overflows it: the application's messages
 * too. Remoting delivers in order, so a pong shows that all messages before its ping have left that
 * queue.
 */
public final class PacedMessenger implements Messenger {
  /** Artery's queue holds 3,072 messages by default. */
  private static final int WINDOW = 512;

  /** After this long without an answer the queue is dropped, as Artery drops its own. */
  private static final Duration PONG_TIMEOUT = Duration.ofMinutes(1);

  private static final int REMEMBERED_NODES = 10_000;
  private static final long NO_PING = 0;

  private static final class Window {
    final NodeId node;
    final Deque<Wire> waiting = new ArrayDeque<>();
    int unconfirmed;
    long ping = NO_PING;
    int sentBeforePing;

    Window(NodeId node) {
      this.node = node;
    }
  }

  private final Messenger messenger;
  private final Clock clock;
  private final Duration retry;

  /** By incarnation, least recently used first. */
  private final LinkedHashMap<Long, Window> windows = new LinkedHashMap<>(16, 0.75f, true);

  private long lastPing;

  /** {@code retry} is how often an unanswered ping is sent again. */
  public PacedMessenger(Messenger messenger, Clock clock, Duration retry) {
    this.messenger = messenger;
    this.clock = clock;
    this.retry = retry;
  }

  @Override
  public void send(NodeId to, Wire message) {
    if (message instanceof Wire.Unpaced) {
      messenger.send(to, message);
    } else {
      enqueue(to, message);
    }
  }

  public synchronized void onPong(NodeId from, Wire.Pong pong) {
    Window window = windows.get(from.incarnation());
    if (window != null && window.ping != NO_PING && window.ping == pong.id()) {
      window.unconfirmed -= window.sentBeforePing;
      window.ping = NO_PING;
      fill(window);
    }
  }

  /** Whether a further message to that node would have to wait. */
  public synchronized boolean isBackedUp(NodeId to) {
    Window window = windows.get(to.incarnation());
    return window != null && !window.waiting.isEmpty();
  }

  /** Drops what waits for a node that is gone. */
  public synchronized void forget(long incarnation) {
    Window window = windows.remove(incarnation);
    if (window != null) {
      window.ping = NO_PING;
    }
  }

  private synchronized void enqueue(NodeId to, Wire message) {
    Window window = windows.computeIfAbsent(to.incarnation(), _ -> new Window(to));
    window.waiting.add(message);
    fill(window);
    if (windows.size() > REMEMBERED_NODES) {
      forget(windows.firstEntry().getKey());
    }
  }

  private void fill(Window window) {
    while (window.unconfirmed < WINDOW && !window.waiting.isEmpty()) {
      window.unconfirmed++;
      messenger.send(window.node, window.waiting.remove());
    }
    if (window.ping == NO_PING && window.unconfirmed >= WINDOW / 2) {
      window.ping = ++lastPing;
      window.sentBeforePing = window.unconfirmed;
      ping(window, window.ping, Duration.ZERO);
    }
  }

  private synchronized void ping(Window window, long id, Duration waited) {
    if (window.ping != id) {
      return;
    }
    if (waited.compareTo(PONG_TIMEOUT) > 0) {
      forget(window.node.incarnation());
      return;
    }
    messenger.send(window.node, new Wire.Ping(id));
    clock.schedule(retry, () -> ping(window, id, waited.plus(retry)));
  }
}
