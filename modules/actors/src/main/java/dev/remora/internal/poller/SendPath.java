package dev.remora.internal.poller;

import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Message;
import dev.remora.internal.transport.message.Outbox;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import org.jspecify.annotations.Nullable;

/** The path whose channel carries this node's messages to all of a peer's inboxes. */
public final class SendPath extends OutboundPath<Message> {
  private final Outbox outbox;
  private @Nullable String retiring;

  SendPath(PeerPaths peer) {
    super(peer, PathId.MESSAGES);
    outbox =
        new Outbox(
            peer.self.settings().timeoutGrace().toNanos(),
            peer.self.settings().connectTimeout().toNanos());
  }

  @Override
  @Nullable Carrier carrier() {
    return outbox.channel();
  }

  @Override
  int size() {
    return outbox.size();
  }

  @Override
  boolean isBusy() {
    return !outbox.isIdle();
  }

  @Override
  long enqueue(Message message) {
    outbox.add(message);
    return message.deadlineNanos();
  }

  @Override
  void attachNow(Carrier carrier) {
    retiring = null;
    outbox.attach((Channel) carrier);
  }

  @Override
  void retireNow(String why) {
    retiring = why;
  }

  @Override
  int pumpCarrier(long nowNanos) {
    int count = outbox.pump(nowNanos);
    String failure = outbox.failure();
    if (failure == null && outbox.isIdle()) {
      failure = retiring;
    }
    if (failure != null) {
      detachNow(failure);
    }
    return failure == null ? count : count + 1;
  }

  @Override
  void detachNow(String why) {
    Channel channel = outbox.channel();
    if (channel != null) {
      outbox.detach(why);
      lose(channel::close, why, false);
    }
  }

  @Override
  long expire(long nowNanos) {
    return outbox.expire(nowNanos);
  }

  @Override
  void failAll(TransportException why) {
    Channel channel = outbox.channel();
    outbox.failAll(why.fault(), why.getMessage());
    if (channel != null) {
      lose(channel::close, why.getMessage(), false);
    }
  }
}
