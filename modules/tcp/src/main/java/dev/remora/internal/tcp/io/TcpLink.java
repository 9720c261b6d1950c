package dev.remora.internal.tcp.io;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.tcp.frames.Requester;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Requester} on a socket, which the reactor watches while the link's owner sleeps. */
public final class TcpLink implements Link {
  private final SocketWatch watch = new SocketWatch();
  private final Requester requester;
  private final long chunkBytes;
  private @Nullable String failure;

  /** Called by the reactor's thread. */
  public TcpLink(SelectionKey key, ByteStream stream, long windowBytes) {
    this.requester = new Requester(stream, windowBytes);
    this.chunkBytes = Math.min(Frames.MAX_PAYLOAD, windowBytes / 2);
    watch.attach(key);
  }

  @Override
  public String transport() {
    return Sockets.TRANSPORT;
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
  public void arm(Runnable wake) {
    if (!watch.arm(requester.interest(), wake)) {
      failure = Objects.requireNonNullElse(failure, Sockets.DEVICE_CLOSED);
      wake.run();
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
    watch.close();
    requester.abandon(completions);
  }
}
