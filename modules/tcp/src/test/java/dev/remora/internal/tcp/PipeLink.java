package dev.remora.internal.tcp;

import dev.remora.internal.tcp.frames.Requester;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.io.IOException;

/** A {@link Requester} on a {@link Pipe}. */
final class PipeLink implements Link {
  private final Requester requester;
  private final Pipe pipe;
  private final byte[] early;
  private String failure;
  private boolean started;

  /** What the pipe holds already arrives only after the first requests have been written. */
  PipeLink(Pipe pipe) {
    this.pipe = pipe;
    early = new byte[pipe.incoming.position()];
    pipe.incoming.get(0, early).clear();
    requester = new Requester(pipe, 1 << 20);
  }

  @Override
  public int progress(Completions completions) {
    try {
      int count = requester.progress(completions);
      if (!started) {
        started = true;
        pipe.incoming.put(early);
      }
      return count;
    } catch (IOException e) {
      failure = e.toString();
      return 1;
    }
  }

  @Override
  public String transport() {
    return "pipe";
  }

  @Override
  public long chunkBytes() {
    return 16 << 10;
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
  public void arm(Runnable wake) {}

  @Override
  public String failure() {
    return failure;
  }

  @Override
  public String state() {
    return "RTS";
  }

  @Override
  public void close(Completions completions) {
    requester.abandon(completions);
  }
}
