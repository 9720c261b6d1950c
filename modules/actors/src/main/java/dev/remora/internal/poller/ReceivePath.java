package dev.remora.internal.poller;

import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Channel;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The receiving end of one channel from a peer. It closes when that channel fails. */
public final class ReceivePath extends Path {
  private record Open(Channel channel, ChannelEnd end) {}

  private final long spinNanos;
  private volatile @Nullable String closeAsked;
  private @Nullable Open open;
  private boolean reportedClosed;

  /** {@code end} is given the action that wakes this path. */
  ReceivePath(PeerPaths peer, PathId id, Channel channel, Function<Runnable, ChannelEnd> end) {
    super(peer, id);
    open = new Open(channel, end.apply(signal));
    spinNanos = peer.self.settings().inboxSpin().toNanos();
  }

  @Override
  public void close(TransportException why) {
    closeAsked = why.getMessage();
    signal();
  }

  @Override
  int pump(long nowNanos) {
    Open current = open;
    if (current == null) {
      if (!reportedClosed) {
        reportedClosed = true;
        peer.onClosed(this);
      }
      return 0;
    }
    int count = current.end.pump(nowNanos);
    String ended = closeAsked != null ? closeAsked : current.end.failure();
    if (ended != null) {
      end(ended);
    }
    return ended == null ? count : count + 1;
  }

  @Override
  long spinNanos() {
    return open == null ? 0 : spinNanos;
  }

  @Override
  boolean arm() {
    Open current = open;
    if (current != null) {
      current.channel.arm(signal);
      current.end.beforeSleep();
    }
    return current != null;
  }

  @Override
  void onCrash(TransportException failure) {
    end(failure.getMessage());
  }

  @Override
  void closeAfterStop(TransportException why) {
    end(why.getMessage());
    closeCarrier();
  }

  private void end(String why) {
    Open current = open;
    if (current != null) {
      open = null;
      current.end.close(why);
      lose(current.channel::close, why, false);
    }
  }
}
