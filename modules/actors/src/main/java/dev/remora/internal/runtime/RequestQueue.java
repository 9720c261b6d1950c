package dev.remora.internal.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests on their way to an actor that owes each a result. A message would be lost if the
 * actor stopped first, so the request waits here, and the message only says to look. Thread-safe.
 */
public final class RequestQueue<T> {
  private final Queue<T> requests = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Consumer<T> refusal;

  public void add(T request) {
    requests.add(request);
    Consumer<T> refuse = refusal;
    if (refuse != null) {
      drain(refuse);
    }
  }

  /** Gives the oldest request, if there is one, to {@code action}. */
  public boolean takeOne(Consumer<T> action) {
    T request = requests.poll();
    if (request != null) {
      action.accept(request);
    }
    return request != null;
  }

  /** Gives {@code refuse} the requests that wait, and all later ones on their senders' threads. */
  public void close(Consumer<T> refuse) {
    refusal = refuse;
    drain(refuse);
  }

  private void drain(Consumer<T> action) {
    while (takeOne(action)) {}
  }
}
