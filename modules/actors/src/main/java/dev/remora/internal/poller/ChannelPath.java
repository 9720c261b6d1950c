package dev.remora.internal.poller;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import org.jspecify.annotations.Nullable;

/**
 * A path whose channel has a protocol of its own: a lane, or a rail's control channel. Its work is
 * one sender at a time, and each sender gets a channel that no other has used.
 */
public final class ChannelPath extends OutboundPath<ChannelSender> {
  private @Nullable ChannelSender sender;
  private @Nullable Channel channel;

  ChannelPath(PeerPaths peer, PathId id) {
    super(peer, id);
  }

  /** An action that has the sender pumped. Any thread may run it. */
  public Runnable waker() {
    return signal;
  }

  @Override
  @Nullable Carrier carrier() {
    return channel;
  }

  @Override
  int size() {
    return sender == null ? 0 : 1;
  }

  @Override
  boolean isBusy() {
    return sender != null && sender.isBusy();
  }

  /** A sender has no deadline. Its owner ends it. */
  @Override
  long enqueue(ChannelSender next) {
    if (sender != null) {
      end("a new sender has replaced it");
    }
    sender = next;
    if (channel != null) {
      next.attach(channel);
    }
    return peer.self.clock().nanoTime() + Long.MAX_VALUE / 2;
  }

  @Override
  void attachNow(Carrier carrier) {
    channel = (Channel) carrier;
    if (sender != null) {
      sender.attach(channel);
    }
  }

  @Override
  int pumpCarrier(long nowNanos) {
    ChannelSender current = sender;
    if (current == null) {
      return 0;
    }
    int count = current.pump(nowNanos);
    return endIfFailed(current) ? count + 1 : count;
  }

  @Override
  void beforeSleep() {
    requireNonNull(sender).beforeSleep();
  }

  @Override
  void detachNow(String why) {
    if (channel != null) {
      end(why);
    }
  }

  /** A lane's sender sends what has not been delivered again. */
  @Override
  void retireNow(String why) {
    detachNow(why);
  }

  /** A sender may be given up while it still waits for its channel. */
  @Override
  void finishDetach() {
    if (sender != null && channel == null) {
      endIfFailed(sender);
    }
  }

  @Override
  long expire(long nowNanos) {
    return Long.MAX_VALUE;
  }

  @Override
  void failAll(TransportException why) {
    end(why.getMessage());
  }

  private boolean endIfFailed(ChannelSender current) {
    String failure = current.failure();
    if (failure != null) {
      end(failure);
    }
    return failure != null;
  }

  private void end(String why) {
    ChannelSender ended = sender;
    Channel lost = channel;
    sender = null;
    channel = null;
    if (ended != null) {
      ended.close(why);
    }
    if (lost != null) {
      lose(lost::close, why, false);
    }
  }
}
