package dev.remora.internal.remoting.lane;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node's permission for one lane from a peer. It is used at most once. Thread-safe. */
public final class Session {
  public final long id;
  final Ingress ingress;
  final CompletableFuture<Long> delivered = new CompletableFuture<>();
  private volatile boolean fenced;
  private @Nullable Runnable wakeReader;

  public Session(long id, Ingress ingress) {
    this.id = id;
    this.ingress = ingress;
  }

  /** Ends the lane. Completes with the number of its messages, once the last is delivered. */
  public CompletableFuture<Long> fence() {
    Runnable wake;
    synchronized (this) {
      fenced = true;
      wake = wakeReader;
    }
    if (wake == null) {
      delivered.complete(0L);
    } else {
      wake.run();
    }
    return delivered;
  }

  boolean isFenced() {
    return fenced;
  }

  /** Returns false if the session has been fenced or used. */
  synchronized boolean tryAttach(Runnable wake) {
    boolean free = !fenced && wakeReader == null;
    if (free) {
      wakeReader = wake;
    }
    return free;
  }
}
