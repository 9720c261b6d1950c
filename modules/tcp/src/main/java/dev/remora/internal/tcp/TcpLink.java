package dev.remora.internal.tcp;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Requester} on a socket, which the reactor watches while the link's owner sleeps. */
final class TcpLink implements Link {
  private final SelectionKey key;
  private final Requester requester;
  private final long chunkBytes;
  private volatile Runnable wake = () -> {};
  private @Nullable String failure;

  /** Called by the reactor's thread. */
  TcpLink(SelectionKey key, Conduit conduit, long windowBytes) {
    this.key = key;
    this.requester = new Requester(conduit, windowBytes);
    this.chunkBytes = Math.min(Frames.MAX_PAYLOAD, windowBytes / 2);
    key.interestOps(0).attach(new Alarm());
  }

  @Override
  public String transport() {
    return TcpDevice.TRANSPORT;
  }

  @Override
  public long chunkBytes() {
    return chunkBytes;
  }

  @Override
  public boolean hasRoom() {
    return requester.hasRoom();
  }

  @Override
  public void post(Chunk chunk) {
    requester.post(chunk);
  }

  @Override
  public int progress(Completions completions) {
    if (failure != null) {
      return 0;
    }
    try {
      return requester.progress(completions);
    } catch (IOException e) {
      failure = Sockets.describe(e);
    }
    return 1;
  }

  @Override
  public void arm(Runnable newWake) {
    wake = newWake;
    try {
      key.interestOps(requester.interest()).selector().wakeup();
    } catch (CancelledKeyException e) {
      failure = "the device has been closed";
      newWake.run();
    }
  }

  @Override
  public @Nullable String failure() {
    return failure;
  }

  @Override
  public String state() {
    return failure == null ? "RTS" : "ERR";
  }

  @Override
  public void close(Completions completions) {
    failure = Objects.requireNonNullElse(failure, "the link has been closed");
    Sockets.close(key.channel());
    // The selector holds on to the descriptor until it next wakes.
    key.selector().wakeup();
    requester.abandon(completions);
  }

  private final class Alarm implements Reactor.Handler {
    @Override
    public boolean onReady() {
      key.interestOps(0);
      wake.run();
      return false;
    }

    @Override
    public void onFailure(String why) {
      Sockets.close(key.channel());
      wake.run();
    }
  }
}
