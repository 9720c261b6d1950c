package dev.remora.internal.tcp.io;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.frames.ChannelFrames;
import dev.remora.internal.transport.spi.Channel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * {@link ChannelFrames} on a socket, which the reactor watches while the channel's poller sleeps.
 * The target's end exists before its socket does, and has no room and no frames until then.
 */
public final class TcpChannel implements Channel {
  private final SocketWatch watch = new SocketWatch();

  // The reactor sets one of these two, and then wakes the owner.
  private volatile @Nullable ChannelFrames connected;
  private volatile @Nullable String whyUnconnected;

  private Runnable onClose = () -> {};
  private boolean refusedClaim;
  private @Nullable String failure;

  /** Gives the channel its socket, on the reactor's thread. */
  public TcpChannel connect(SelectionKey key, ByteStream stream) {
    var frames = new ChannelFrames(stream);
    watch.attach(key);
    connected = frames;
    watch.wakeOwner();
    return this;
  }

  /** Fails the channel unless it has its socket, on the reactor's thread. */
  public void failUnconnected(String why) {
    if (connected == null) {
      whyUnconnected = why;
      watch.wakeOwner();
    }
  }

  /** Sets what cancels the handshake at {@link #close}, before the channel has an owner. */
  public void onClose(Runnable action) {
    onClose = action;
  }

  @Override
  public String transport() {
    return Sockets.TRANSPORT;
  }

  @Override
  public int maxFrameBytes() {
    return ChannelFrames.MAX_FRAME_BYTES;
  }

  @Override
  public long claim(int bytes) {
    ChannelFrames frames = connected;
    refusedClaim = frames == null;
    try {
      return frames == null || failure != null ? NO_ROOM : frames.claim(bytes);
    } catch (OutOfMemoryError e) {
      failure = noBuffer(e);
      return NO_ROOM;
    }
  }

  @Override
  public MemorySegment sendBuffer() {
    return requireNonNull(connected).sendBuffer();
  }

  @Override
  public void commit() {
    requireNonNull(connected).commit();
  }

  @Override
  public void flush() {
    ChannelFrames frames = connected;
    if (frames != null && failure == null) {
      frames.flush();
    }
  }

  @Override
  public int progress(Frames handler) {
    ChannelFrames frames = connected;
    if (failure != null) {
      return 0;
    }
    if (frames == null) {
      failure = whyUnconnected;
      return failure == null ? 0 : 1;
    }
    try {
      int hasRoomNow = refusedClaim ? 1 : 0;
      refusedClaim = false;
      return hasRoomNow + frames.progress(handler);
    } catch (ClosedChannelException e) {
      failure = Sockets.DEVICE_CLOSED;
    } catch (IOException e) {
      failure = Sockets.describe(e);
    } catch (OutOfMemoryError e) {
      failure = noBuffer(e);
    }
    return 1;
  }

  private static String noBuffer(OutOfMemoryError e) {
    return "no memory for the channel's buffer ("
        + Sockets.describe(e)
        + "); raise -XX:MaxDirectMemorySize";
  }

  @Override
  public void arm(Runnable wake) {
    watch.setWake(wake);
    ChannelFrames frames = connected;
    if (frames != null && !watch.arm(frames.interest(), wake)) {
      failure = requireNonNullElse(failure, Sockets.DEVICE_CLOSED);
      wake.run();
    }
  }

  @Override
  public @Nullable String failure() {
    return failure;
  }

  @Override
  public void close() {
    flush();
    failure = requireNonNullElse(failure, "the channel is closed");
    if (connected != null) {
      watch.close();
    }
    onClose.run();
  }
}
