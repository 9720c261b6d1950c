package dev.remora.internal.peer;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.poller.ChannelSender;
import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One end of a rail's control channel. It answers pings on the poller, and carries handshakes and
 * remote calls both ways. The poller makes the calls of {@link ChannelSender}; any thread may make
 * the others.
 */
final class ControlEnd implements ChannelSender {
  private static final byte PING = 1;
  private static final byte PONG = 2;
  private static final byte MESSAGE = 3;

  /**
   * A frame is its kind and a body. That of a ping is the sender's time, which the pong repeats.
   */
  private static final int KIND_BYTES = 1;

  private static final int PING_BYTES = KIND_BYTES + Long.BYTES;

  /** More wait only on a dead rail. Each message has other ways too. */
  private static final int MOST_WAITING = 256;

  /** Is called on the poller. */
  interface Listener {
    void onMessage(byte[] message);

    void onPong(long roundTripNanos);

    void onClosed(ControlEnd end, String why);
  }

  final int rail;

  private final Listener listener;
  private final Runnable wake;
  private final BlockingQueue<byte[]> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
  private final AtomicLong pongs = new AtomicLong();
  private final Channel.Frames frames = this::onFrame;
  private volatile boolean pingDue;
  private volatile @Nullable Channel channel;
  private long nowNanos;

  ControlEnd(int rail, Listener listener, Runnable wake) {
    this.rail = rail;
    this.listener = listener;
    this.wake = wake;
  }

  /** Returns false if the message is dropped, because it is too long or too many wait. */
  boolean send(byte[] message) {
    Channel open = channel;
    boolean taken =
        (open == null || KIND_BYTES + message.length <= open.maxFrameBytes())
            && waiting.offer(
                ByteBuffer.allocate(KIND_BYTES + message.length).put(MESSAGE).put(message).array());
    wake.run();
    return taken;
  }

  void ping() {
    pingDue = true;
    wake.run();
  }

  boolean isAttached() {
    return channel != null;
  }

  long pongs() {
    return pongs.get();
  }

  @Override
  public void attach(Channel attached) {
    channel = attached;
  }

  /** The peer may send at any time. */
  @Override
  public boolean isBusy() {
    return true;
  }

  @Override
  public int pump(long now) {
    Channel open = requireNonNull(channel);
    nowNanos = now;
    if (pingDue) {
      pingDue = false;
      var _ = waiting.offer(ByteBuffer.allocate(PING_BYTES).put(PING).putLong(now).array());
    }
    int count = open.progress(frames);
    for (byte[] frame = waiting.peek();
        frame != null && tryWrite(open, frame);
        frame = waiting.peek()) {
      waiting.remove();
      count++;
    }
    open.flush();
    return count;
  }

  @Override
  public @Nullable String failure() {
    Channel open = channel;
    return open == null ? null : open.failure();
  }

  @Override
  public void close(String why) {
    listener.onClosed(this, why);
  }

  private static boolean tryWrite(Channel to, byte[] frame) {
    if (frame.length > to.maxFrameBytes()) {
      return true;
    }
    long at = to.claim(frame.length);
    if (at != Channel.NO_ROOM) {
      MemorySegment.copy(frame, 0, to.sendBuffer(), ValueLayout.JAVA_BYTE, at, frame.length);
      to.commit();
    }
    return at != Channel.NO_ROOM;
  }

  /** A frame of an unknown kind is a newer node's, and is ignored. */
  private void onFrame(MemorySegment buffer, long offset, int length) {
    byte[] frame = buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
    if (frame[0] == MESSAGE) {
      listener.onMessage(Arrays.copyOfRange(frame, KIND_BYTES, length));
    } else if (frame[0] == PING && length == PING_BYTES) {
      frame[0] = PONG;
      var _ = waiting.offer(frame);
    } else if (frame[0] == PONG && length == PING_BYTES) {
      pongs.incrementAndGet();
      listener.onPong(nowNanos - ByteBuffer.wrap(frame).getLong(KIND_BYTES));
    }
  }
}
