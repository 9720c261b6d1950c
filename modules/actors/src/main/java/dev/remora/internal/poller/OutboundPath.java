package dev.remora.internal.poller;

import dev.remora.internal.model.PathId;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Carrier;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.Cancellable;
import org.jspecify.annotations.Nullable;

/**
 * A path that carries this node's work. It outlives its carriers, and asks its peer actor for one
 * when it has work.
 *
 * @param <T> a transfer, a message, or the sender of a lane
 */
public abstract sealed class OutboundPath<T> extends Path
    permits TransferPath, SendPath, ChannelPath {
  private static final long LONGEST_TIMER_NANOS = TimeUnit.HOURS.toNanos(1);

  /** After this long without traffic, the carrier is checked before it gets work. */
  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private sealed interface Command {}

  private record Attach(Carrier carrier) implements Command {}

  private record Refuse(TransportException why) implements Command {}

  private record Detach(String why) implements Command {}

  private record Retire(String why) implements Command {}

  private record Connect() implements Command {}

  private record Probe() implements Command {}

  private record Expire() implements Command {}

  private record Close(TransportException why) implements Command {}

  private final Queue<T> incoming = new ConcurrentLinkedQueue<>();
  private final Queue<Command> commands = new ConcurrentLinkedQueue<>();
  private final Clock clock;
  private final long spinNanos;

  /** Guarded by this object's lock, so that no carrier is attached behind the close. */
  private boolean closeAsked;

  // The rest belongs to the poller.
  private @Nullable TransportException closed;
  private boolean reportedClosed;
  private boolean wanted;
  private @Nullable Cancellable timer;
  private long timerDueNanos;

  OutboundPath(PeerPaths peer, PathId id) {
    super(peer, id);
    clock = peer.self.clock();
    spinNanos = peer.self.settings().spin().toNanos();
  }

  /** Queues work, which gets its result whatever happens to the path. */
  public final void add(T work) {
    incoming.add(work);
    onAdded();
  }

  /** Queues all of it before any is posted. */
  public final void addAll(List<? extends T> work) {
    incoming.addAll(work);
    onAdded();
  }

  /**
   * Hands over a connected carrier. Returns false, and the caller keeps it, if the path has been
   * closed.
   */
  public final synchronized boolean attach(Carrier carrier) {
    if (!closeAsked) {
      tell(new Attach(carrier));
    }
    return !closeAsked;
  }

  /** Fails the work that waits, because no carrier could be made. */
  public final void refuse(TransportException why) {
    tell(new Refuse(why));
  }

  /** Gives up the carrier, whose other end is gone. */
  public final void detach(String why) {
    tell(new Detach(why));
  }

  /** Gives up the carrier as soon as that fails no work, so that the next can be a better one. */
  public final void retire(String why) {
    tell(new Retire(why));
  }

  /** Asks for a carrier, even without work, unless the path has one. */
  public final void connect() {
    tell(new Connect());
  }

  /** Is answered by {@link PathEvent.Probed}, unless the path has been closed. */
  public final void probe() {
    tell(new Probe());
  }

  @Override
  public final synchronized void close(TransportException why) {
    if (!closeAsked) {
      closeAsked = true;
      tell(new Close(why));
    }
  }

  abstract @Nullable Carrier carrier();

  /** The work without a result. */
  abstract int size();

  /** Whether the carrier has anything to do. */
  abstract boolean isBusy();

  /** Returns the work's deadline. */
  abstract long enqueue(T work);

  abstract void attachNow(Carrier carrier);

  /**
   * Posts and polls, and starts to lose a carrier that has failed. Returns zero if nothing
   * happened.
   */
  abstract int pumpCarrier(long nowNanos);

  /** Starts to lose the carrier, if there is one. */
  abstract void detachNow(String why);

  /** See {@link #retire}. */
  abstract void retireNow(String why);

  /** Settles the work that a lost carrier held, once that is closed. */
  void finishDetach() {}

  void answerProbe() {}

  /** The carrier has been armed, and is pumped once more before the path sleeps. */
  void beforeSleep() {}

  /** Times work out. Returns the nanoseconds until the next deadline, or {@link Long#MAX_VALUE}. */
  abstract long expire(long nowNanos);

  /** Fails all work, and starts to lose the carrier. */
  abstract void failAll(TransportException why);

  @Override
  final int pump(long nowNanos) {
    finishDetach();
    // An idle carrier that fails may wake nobody. Work that is posted to it would end as UNKNOWN.
    if (carrier() != null && !isBusy() && nowNanos - lastProgressNanos > QUIET_NANOS) {
      pumpCarrier(nowNanos);
    }
    int count = takeIncoming(nowNanos);
    for (; !isLent() && !commands.isEmpty(); count++) {
      obey(nowNanos);
    }
    if (isLent()) {
      return count;
    }
    if (closed != null) {
      finishClose(closed);
    } else if (carrier() != null) {
      count += pumpCarrier(nowNanos);
    } else if (size() > 0) {
      want();
    }
    if (count > 0 && id().kind() != PathId.Kind.CONTROL && id().kind() != PathId.Kind.TRIAL) {
      peer.onUse();
    }
    return count;
  }

  @Override
  final long spinNanos() {
    return carrier() != null && isBusy() ? spinNanos : 0;
  }

  @Override
  final boolean arm() {
    Carrier carrier = carrier();
    if (carrier == null || !isBusy()) {
      return false;
    }
    carrier.arm(signal);
    beforeSleep();
    return true;
  }

  @Override
  final boolean hasNews() {
    return signalled || !incoming.isEmpty() || !commands.isEmpty();
  }

  @Override
  final void onCrash(TransportException failure) {
    failAll(failure);
  }

  @Override
  final synchronized void closeAfterStop(TransportException why) {
    closeAsked = true;
    closed = why;
    failAndClose(why);
    for (Command command = commands.poll(); command != null; command = commands.poll()) {
      if (command instanceof Attach(Carrier carrier)) {
        attachNow(carrier);
        failAndClose(why);
      }
    }
  }

  private void failAndClose(TransportException why) {
    closeCarrier();
    takeIncoming(clock.nanoTime());
    failAll(why);
    closeCarrier();
    finishDetach();
  }

  private void onAdded() {
    wake();
    if (peer.isAbandoned()) {
      closeAfterStop(peer.self.shutDown());
    }
  }

  private void tell(Command command) {
    commands.add(command);
    wake();
  }

  private int takeIncoming(long nowNanos) {
    int count = 0;
    for (T work = incoming.poll(); work != null; work = incoming.poll(), count++) {
      long deadline = enqueue(work);
      if (closed == null && (timer == null || deadline - timerDueNanos < 0)) {
        expireIn(deadline - nowNanos, nowNanos);
      }
    }
    return count;
  }

  private void obey(long nowNanos) {
    // The carrier may have finished work, or failed, while this process was paused or the path
    // asleep.
    if (carrier() != null) {
      pumpCarrier(nowNanos);
    }
    if (isLent()) {
      return;
    }
    switch (commands.remove()) {
      case Attach(Carrier carrier) -> {
        wanted = false;
        attachNow(carrier);
        // A carrier that fails wakes its path, also an idle one.
        carrier.arm(signal);
      }
      case Refuse(TransportException why) -> {
        wanted = false;
        failAll(why);
      }
      case Detach(String why) -> detachNow(why);
      case Retire(String why) -> retireNow(why);
      case Connect _ -> {
        if (carrier() == null && closed == null) {
          want();
        }
      }
      case Probe _ -> {
        if (closed == null) {
          answerProbe();
        }
      }
      case Expire _ -> expireIn(expire(clock.nanoTime()), nowNanos);
      case Close(TransportException why) -> closed = why;
    }
  }

  private void want() {
    if (!wanted) {
      wanted = true;
      peer.report(new PathEvent.Wanted(this));
    }
  }

  private void finishClose(TransportException why) {
    boolean hadCarrier = carrier() != null;
    expireIn(Long.MAX_VALUE, 0);
    failAll(why);
    if (!hadCarrier && !reportedClosed && size() == 0) {
      reportedClosed = true;
      peer.onClosed(this);
    }
  }

  /** One timer serves all work. It is moved only for an earlier deadline. */
  private void expireIn(long nanos, long nowNanos) {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
    if (nanos != Long.MAX_VALUE) {
      long delay = Math.clamp(nanos, 0, LONGEST_TIMER_NANOS);
      timerDueNanos = nowNanos + delay;
      timer = clock.schedule(Duration.ofNanos(delay), () -> tell(new Expire()));
    }
  }
}
