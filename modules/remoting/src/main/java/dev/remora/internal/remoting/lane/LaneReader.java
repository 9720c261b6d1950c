package dev.remora.internal.remoting.lane;

import dev.remora.internal.poller.ChannelEnd;
import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The receiving end of one lane. The lane's poller makes all calls. */
public final class LaneReader implements ChannelEnd {
  private static final long ACK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private record Greeted(Session session, Deliveries deliveries, FrameReader messages) {}

  private final Channel channel;
  private final Supplier<@Nullable Session> newestSession;
  private final Runnable wake;
  private final Channel.Frames frames = this::onFrame;
  private @Nullable Greeted greeted;
  private @Nullable String violation;

  /** Whether a frame has come since the last acknowledgement. */
  private boolean heard;

  private boolean ackDue = true;
  private long acknowledged;
  private long lastAckNanos;

  /** {@code newestSession} gives the session that the node has last granted to the peer. */
  public LaneReader(Channel channel, Supplier<@Nullable Session> newestSession, Runnable wake) {
    this.channel = channel;
    this.newestSession = newestSession;
    this.wake = wake;
  }

  @Override
  public int pump(long nowNanos) {
    int count = channel.progress(frames);
    Greeted current = greeted;
    if (current == null) {
      return count;
    }
    int answers = current.messages.announceMemory(channel) + current.messages.answerPieces(channel);
    long delivered = current.deliveries.delivered();
    if ((heard || delivered != acknowledged)
        && (ackDue || nowNanos - lastAckNanos >= ACK_INTERVAL_NANOS)
        && Frame.tryWriteControl(channel, Frame.ACK, 0, delivered)) {
      heard = false;
      acknowledged = delivered;
      lastAckNanos = nowNanos;
      answers++;
    }
    ackDue = false;
    if (answers > 0) {
      channel.flush();
    }
    // An answer is no reason to go on polling.
    return count;
  }

  @Override
  public void beforeSleep() {
    ackDue = true;
  }

  @Override
  public @Nullable String failure() {
    if (greeted != null && greeted.session.isFenced()) {
      return "the lane has been replaced";
    }
    return violation != null ? violation : channel.failure();
  }

  @Override
  public void close(String why) {
    Greeted current = greeted;
    if (current != null) {
      var _ = current.deliveries.whenDelivered().thenAccept(current.session.delivered::complete);
    }
  }

  private void onFrame(MemorySegment buffer, long offset, int length) {
    if (violation != null) {
      return;
    }
    heard = true;
    var frame = new Frame(buffer, offset);
    if (greeted == null) {
      onGreeting(frame, length);
    } else if (!greeted.messages.tryRead(frame, length)) {
      violation = "the peer has sent a frame that breaks the lane's protocol";
    }
  }

  private void onGreeting(Frame frame, int length) {
    Session session = newestSession.get();
    if (length == Frame.CONTROL_BYTES
        && frame.kind() == Frame.HELLO
        && session != null
        && session.id == frame.value()
        && session.tryAttach(wake)) {
      var deliveries = new Deliveries(session.ingress, wake);
      greeted =
          new Greeted(session, deliveries, new FrameReader(session.ingress, deliveries, wake));
    } else {
      violation = "the lane is not the one that its peer has last asked for";
    }
  }
}
