package dev.remora.internal.tcp.connect;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Starts a few of the dials to one listener at a time. A thousand TLS handshakes at once would
 * share one thread at each end, and all pass their time limit together. Only the reactor's thread
 * touches it.
 */
public final class DialQueue {
  private static final int TLS_AT_ONCE = 8;
  private static final int PLAIN_AT_ONCE = 256;

  private static final class Backlog {
    final Deque<Dial<?>> waiting = new ArrayDeque<>();
    int running;
    long connected;
    boolean starting;
  }

  private final Map<String, Backlog> byListener = new HashMap<>();

  private final int atOnce;

  DialQueue(boolean tls) {
    atOnce = tls ? TLS_AT_ONCE : PLAIN_AT_ONCE;
  }

  void add(Dial<?> dial) {
    Backlog backlog = byListener.computeIfAbsent(dial.listener(), _ -> new Backlog());
    backlog.waiting.add(dial);
    startUpTo(atOnce, backlog, dial.listener());
  }

  /** A loop and not a recursion, because any number of dials may fail as they start. */
  private void startUpTo(int limit, Backlog backlog, String listener) {
    if (backlog.starting) {
      return;
    }
    backlog.starting = true;
    while (backlog.running < limit && !backlog.waiting.isEmpty()) {
      start(backlog, backlog.waiting.remove());
    }
    backlog.starting = false;
    if (backlog.running == 0) {
      byListener.remove(listener);
    }
  }

  private void start(Backlog backlog, Dial<?> dial) {
    backlog.running++;
    long connectedBefore = backlog.connected;
    var _ =
        dial.result()
            .whenComplete(
                (_, failure) -> {
                  backlog.running--;
                  backlog.connected += failure == null ? 1 : 0;
                  // A listener that answers nobody must fail all its dials in bounded time.
                  boolean silent = dial.hasTimedOut() && backlog.connected == connectedBefore;
                  startUpTo(silent ? Integer.MAX_VALUE : atOnce, backlog, dial.listener());
                });
    dial.start();
  }
}
