package dev.remora.internal.remoting.lane;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.poller.ChannelSender;
import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of one lane. It greets the peer first, and takes from its outbox only after
 * {@link #open}. The lane's poller makes the calls of {@link ChannelSender}; any thread may make
 * the others.
 */
public final class LaneWriter implements ChannelSender {
  /** While nothing waits for an answer, reading more often would only cost system calls. */
  private static final long READ_INTERVAL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

  /** Is called on the poller. */
  public interface Listener {
    /** The peer has answered the greeting. */
    void onReady(String transport);

    /** The last call, which is always made. */
    void onEnded(String why, Leftovers leftovers);
  }

  private record Attached(Channel channel, Scheduler scheduler) {}

  private final long session;
  private final int peerLimit;
  private final Outbox outbox;
  private final Egress egress;
  private final Lender lender;
  private final Listener listener;
  private final Runnable wake;
  private final SendWindow window;
  private final Channel.Frames frames = this::onFrame;
  private final AtomicLong answers = new AtomicLong();

  /**
   * Is held by whoever uses the channel, the scheduler or the window. It is kept after the close.
   */
  private final Semaphore turn = new Semaphore(1);

  private volatile @Nullable Attached attached;
  private volatile @Nullable String stopped;
  private volatile boolean open;
  private volatile boolean pingDue;

  private boolean greeted;
  private boolean readDue;
  private long lastReadNanos;

  /**
   * Makes a writer that has no channel yet.
   *
   * @param peerLimit the largest payload that the peer takes
   * @param wake has the poller pump this writer
   */
  public LaneWriter(
      long session,
      int peerLimit,
      Outbox outbox,
      Egress egress,
      Lender lender,
      Listener listener,
      Runnable wake) {
    this.session = session;
    this.peerLimit = peerLimit;
    this.outbox = outbox;
    this.egress = egress;
    this.lender = lender;
    this.listener = listener;
    this.wake = wake;
    window = new SendWindow(outbox);
  }

  /** Makes the writer the outbox's owner until it ends. */
  public void open() {
    open = true;
    outbox.setWake(
        requireNonNull(attached).channel.transport().equals("shm") ? this::writeAndWake : wake);
  }

  public void stop(String why) {
    stopped = why;
    wake.run();
  }

  /** Asks the peer for a sign of life, which it gives even while a message takes it long. */
  public void ping() {
    pingDue = true;
    wake.run();
  }

  /** How many frames have come from the peer. */
  public long answers() {
    return answers.get();
  }

  public boolean isOpen() {
    return open;
  }

  public boolean isAttached() {
    return attached != null;
  }

  @Override
  public void attach(Channel channel) {
    attached =
        new Attached(
            channel,
            new Scheduler(
                outbox, window, new FrameWriter(channel, egress), egress, lender, wake, peerLimit));
  }

  @Override
  public boolean isBusy() {
    Attached current = attached;
    return current != null
        && (answers() == 0
            || !window.isEmpty()
            || current.scheduler.hasUnwritten()
            || (open && outbox.hasEntries()));
  }

  @Override
  public int pump(long nowNanos) {
    // A sender that has the turn wakes the poller afterwards.
    if (!turn.tryAcquire()) {
      return 0;
    }
    try {
      return writeAndRead(requireNonNull(attached), nowNanos);
    } finally {
      turn.release();
    }
  }

  @Override
  public void beforeSleep() {
    readDue = true;
  }

  @Override
  public @Nullable String failure() {
    Attached current = attached;
    return stopped != null || current == null ? stopped : current.channel.failure();
  }

  @Override
  public void close(String why) {
    turn.acquireUninterruptibly();
    Attached current = attached;
    if (current != null) {
      current.scheduler.close();
    }
    listener.onEnded(
        why,
        new Leftovers(
            session,
            window.acknowledged(),
            List.copyOf(window.written()),
            current == null ? List.of() : current.scheduler.unwritten()));
  }

  /** A write to mapped memory costs a sender less than the wait for the poller's thread. */
  private void writeAndWake() {
    Attached current = requireNonNull(attached);
    if (turn.tryAcquire()) {
      try {
        if (!current.scheduler.hasUnwritten()) {
          write(current);
        }
      } catch (RuntimeException | Error e) {
        // The peer's tables may no longer be what the writer takes them for.
        stopped = "writing a message has failed: " + e;
        throw e;
      } finally {
        turn.release();
        wake.run();
      }
    } else {
      wake.run();
    }
  }

  private int writeAndRead(Attached current, long nowNanos) {
    Channel channel = current.channel;
    int count = write(current);
    if (readDue
        || !open
        || current.scheduler.hasUnwritten()
        || nowNanos - lastReadNanos >= READ_INTERVAL_NANOS) {
      readDue = false;
      lastReadNanos = nowNanos;
      int news = channel.progress(frames);
      // An answer may let a message or a barrier go, and nothing else would pump again for that.
      count += news == 0 ? 0 : news + write(current);
    }
    return count;
  }

  private int write(Attached current) {
    int count = 0;
    if (!greeted) {
      greeted = Frame.tryWriteControl(current.channel, Frame.HELLO, 0, session);
      count = greeted ? 1 : 0;
    } else if (open && stopped == null) {
      count = current.scheduler.write() == 0 ? 0 : 1;
      if (pingDue && Frame.tryWriteControl(current.channel, Frame.PING, 0, 0)) {
        pingDue = false;
        count++;
      }
    }
    if (count > 0) {
      current.channel.flush();
    }
    return count;
  }

  private void onFrame(MemorySegment buffer, long offset, int length) {
    Attached current = requireNonNull(attached);
    var frame = new Frame(buffer, offset);
    boolean valid =
        length == Frame.CONTROL_BYTES
            && switch (frame.kind()) {
              case Frame.ACK -> window.tryAcknowledge(frame.value());
              case Frame.READY -> current.scheduler.tryResume(frame.index());
              case Frame.TAKEN -> current.scheduler.tryAnswerPiece(frame.index(), true);
              case Frame.MISSED -> current.scheduler.tryAnswerPiece(frame.index(), false);
              default -> false;
            };
    if (!valid) {
      stopped = "the peer has sent a frame that breaks the lane's protocol";
      return;
    }
    current.scheduler.onAcknowledged();
    if (answers.incrementAndGet() == 1) {
      listener.onReady(current.channel.transport());
    }
  }
}
