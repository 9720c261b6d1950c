package dev.remora.internal.transport.message;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An inbox's free receives, which all of its senders share. When there is none, they stand in line.
 * Thread-safe; wake-ups run outside its lock, on any thread.
 */
public final class ReceiveQueue {
  /** Why an inbox fails when it cannot write to a receive. */
  public static final String CLOSED_MEMORY =
      "a posted buffer's segment was closed or unmapped; keep it open until it is released";

  /** Why a message to an inbox that has closed fails. */
  public static final String CLOSED = "the inbox has closed";

  private final int maxBytes;
  private final Consumer<String> onFailure;
  private final Deque<Receive> free = new ArrayDeque<>();
  private final Set<Claim> claims = new HashSet<>();
  private final SequencedSet<Claim> line = new LinkedHashSet<>();
  private final CompletableFuture<Boolean> abandoned = new CompletableFuture<>();
  private volatile boolean closed;

  public ReceiveQueue(int maxBytes, Consumer<String> onFailure) {
    this.maxBytes = maxBytes;
    this.onFailure = onFailure;
  }

  /** The longest message. Every receive has room for it. */
  public int maxBytes() {
    return maxBytes;
  }

  /**
   * For one sender. {@code wake} runs when a receive has been set aside for it, and at the close.
   */
  public synchronized Claim claim(Runnable wake) {
    var claim = new Claim(wake);
    claims.add(claim);
    return claim;
  }

  public synchronized int free() {
    return free.size();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Adds a receive, whose grant is pinned. After the close, the receive is dropped. */
  public void post(Receive receive) {
    add(receive, false);
  }

  /** Returns a receive that was taken and is not going to be filled. It keeps its turn. */
  public void giveBack(Receive receive) {
    add(receive, true);
  }

  /** Fails the inbox, for a reason that is fit for users. */
  public void fail(String why) {
    onFailure.accept(why);
  }

  /**
   * Drops the free receives, and all that come back later.
   *
   * @return completes when every claim has been cancelled, so that no sender holds a receive
   */
  public CompletableFuture<?> close() {
    List<Claim> open;
    synchronized (this) {
      closed = true;
      free.forEach(Receive::drop);
      free.clear();
      line.clear();
      open = List.copyOf(claims);
    }
    open.forEach(claim -> claim.wake.run());
    if (open.isEmpty()) {
      abandoned.complete(true);
    }
    return abandoned;
  }

  private void add(Receive receive, boolean first) {
    Claim taker = null;
    synchronized (this) {
      if (closed) {
        receive.drop();
      } else if (!line.isEmpty()) {
        taker = line.removeFirst();
        taker.setAside = receive;
      } else if (first) {
        free.addFirst(receive);
      } else {
        free.addLast(receive);
      }
    }
    if (taker != null) {
      taker.wake.run();
    }
  }

  /** One sender's right to take receives, and its place in the line. */
  public final class Claim {
    private final Runnable wake;
    private @Nullable Receive setAside;

    private Claim(Runnable wake) {
      this.wake = wake;
    }

    /** A receive, to be delivered or given back; or null, and the sender is in line. */
    public @Nullable Receive take() {
      synchronized (ReceiveQueue.this) {
        Receive receive = setAside != null ? setAside : free.poll();
        setAside = null;
        if (receive == null && !closed) {
          line.add(this);
        }
        return receive;
      }
    }

    /** A receive if more than {@code count} are free, and else null. It never joins the line. */
    public @Nullable Receive takeIfMoreThan(int count) {
      synchronized (ReceiveQueue.this) {
        return free.size() > count ? free.remove() : null;
      }
    }

    /** Ends the claim. The sender must hold no receive any more. */
    public void cancel() {
      Receive unused;
      synchronized (ReceiveQueue.this) {
        line.remove(this);
        unused = setAside;
        setAside = null;
      }
      if (unused != null) {
        giveBack(unused);
      }
      boolean last;
      synchronized (ReceiveQueue.this) {
        last = claims.remove(this) && closed && claims.isEmpty();
      }
      if (last) {
        abandoned.complete(true);
      }
    }
  }
}
