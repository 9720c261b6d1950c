package dev.remora.internal.poller;

import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.spi.Channel;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The receiving end of one channel from a peer. It closes when that channel fails. */
public final class ReceivePath extends Path {
  private final long spinNanos;
  private volatile @Nullable String closeAsked;
  private @Nullable Intake intake;
  private boolean reportedClosed;

  ReceivePath(PeerPaths peer, Channel channel, LongFunction<@Nullable Destination> inboxes) {
    super(peer, PathId.MESSAGES);
    intake = new Intake(channel, inboxes, signal);
    spinNanos = peer.self.settings().inboxSpin().toNanos();
  }

  @Override
  public void close(TransportException why) {
    closeAsked = why.getMessage();
    signal();
  }

  @Override
  int pump(long nowNanos) {
    Intake open = intake;
    if (open == null) {
      if (!reportedClosed) {
        reportedClosed = true;
        peer.onClosed(this);
      }
      return 0;
    }
    int count = open.pump();
    String ended = closeAsked != null ? closeAsked : open.failure();
    if (ended != null) {
      end(ended);
    }
    return ended == null ? count : count + 1;
  }

  @Override
  long spinNanos() {
    return intake == null ? 0 : spinNanos;
  }

  @Override
  boolean arm() {
    if (intake != null) {
      intake.channel().arm(signal);
    }
    return intake != null;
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
    Intake open = intake;
    if (open != null) {
      intake = null;
      open.close();
      lose(open.channel()::close, why, false);
    }
  }
}
