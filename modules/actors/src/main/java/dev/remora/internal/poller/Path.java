package dev.remora.internal.poller;

import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.base.TransportException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One connection to or from a peer, with its work: the transfers or messages that wait for it. Its
 * {@link Poller} makes all package-private calls. Any thread may make the public ones, which leave
 * a note and wake the poller.
 */
public abstract sealed class Path permits OutboundPath, ReceivePath {
  final PeerPaths peer;

  /** For carriers and inboxes, which leave no other note. */
  final Runnable signal = this::signal;

  /**
   * Set from a wake-up until the poller lets the path sleep, so that further wake-ups cost little.
   */
  final AtomicBoolean awake = new AtomicBoolean();

  /** Set by {@link #signal}, and cleared by the poller before it looks at the carrier. */
  volatile boolean signalled;

  /** Whether the poller has the path in its list. */
  boolean listed;

  long lastProgressNanos;

  private final PathId id;
  private final PollerRef poller;
  private volatile boolean lent;
  private volatile @Nullable AutoCloseable closing;

  Path(PeerPaths peer, PathId id) {
    this.peer = peer;
    this.id = id;
    poller = peer.pollerOf(id);
  }

  public final PeerPaths peer() {
    return peer;
  }

  public final PathId id() {
    return id;
  }

  /** Answers {@link PathEvent.Lost}, on a thread that may block. */
  public final void closeLentCarrier() {
    closeCarrier();
    takeBack();
  }

  /** Gives the poller back the carrier that a {@link PathEvent} has lent. */
  public final void takeBack() {
    lent = false;
    signal();
  }

  /** Fails the path's work, has its carrier closed, and then reports {@link PathEvent.Closed}. */
  public abstract void close(TransportException why);

  /**
   * Does what is due. Returns zero if nothing happened. It is not called while the carrier is lent.
   */
  abstract int pump(long nowNanos);

  /** How long to poll without progress before the path sleeps. */
  abstract long spinNanos();

  /** Has the carrier wake the path. Returns false if the path waits for nothing from it. */
  abstract boolean arm();

  /** Whether another thread has left something for {@link #pump}. */
  boolean hasNews() {
    return signalled;
  }

  /** Fails the path's work and gives up its carrier, because {@link #pump} has thrown. */
  abstract void onCrash(TransportException failure);

  /** Fails and frees everything on the calling thread, once the node's actors have stopped. */
  abstract void closeAfterStop(TransportException why);

  final void wake() {
    if (!awake.get() && !awake.getAndSet(true)) {
      poller.schedule(this);
    }
  }

  final void signal() {
    signalled = true;
    wake();
  }

  final boolean isLent() {
    return lent;
  }

  final void lend(PathEvent event) {
    lent = true;
    peer.report(event);
  }

  final void lose(AutoCloseable carrier, String why, boolean unfit) {
    closing = carrier;
    lend(new PathEvent.Lost(this, why, unfit));
  }

  /** Closes the carrier that was lost last, unless that has been done. */
  final void closeCarrier() {
    AutoCloseable carrier = closing;
    closing = null;
    try {
      if (carrier != null) {
        carrier.close();
      }
    } catch (Exception e) {
      LoggerFactory.getLogger(Path.class)
          .error("Closing a connection with {} has failed", peer.node(), e);
    }
  }
}
