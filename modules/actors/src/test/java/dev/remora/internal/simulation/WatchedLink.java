package dev.remora.internal.simulation;

import dev.remora.internal.transport.ScriptedLink;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.Link;

/**
 * A {@link ScriptedLink} that counts its polls, wakes its owner, and can finish chunks by itself.
 */
public final class WatchedLink implements Link {
  public final ScriptedLink script = new ScriptedLink(1 << 30, 1024);
  public boolean finishesChunks;
  public int polls;
  public RuntimeException crash;
  public DirectAccess direct;

  private final String transport;
  private final Runnable onClose;
  private Runnable wake;

  public WatchedLink() {
    this("scripted", () -> {});
  }

  WatchedLink(String transport, Runnable onClose) {
    this.transport = transport;
    this.onClose = onClose;
  }

  /** Ends the oldest chunk. */
  public void end(ChunkStatus status) {
    script.end(0, status);
    wake();
  }

  public void fail(String why) {
    script.failure = why;
    wake();
  }

  /** As on a NIC, each {@link #arm} is good for one wake-up. */
  private void wake() {
    Runnable armed = wake;
    wake = null;
    if (armed != null) {
      armed.run();
    }
  }

  @Override
  public int progress(Completions completions) {
    polls++;
    if (crash != null) {
      throw crash;
    }
    while (finishesChunks && !script.held.isEmpty()) {
      script.end(0, ChunkStatus.DONE);
    }
    return script.progress(completions);
  }

  @Override
  public void close(Completions completions) {
    onClose.run();
    script.close(completions);
  }

  @Override
  public void arm(Runnable newWake) {
    wake = newWake;
  }

  @Override
  public String transport() {
    return transport;
  }

  @Override
  public DirectAccess direct() {
    return direct;
  }

  @Override
  public long chunkBytes() {
    return script.chunkBytes();
  }

  @Override
  public Abilities abilities() {
    return script.abilities();
  }

  @Override
  public boolean hasRoom() {
    return script.hasRoom();
  }

  @Override
  public void post(Chunk chunk) {
    script.post(chunk);
  }

  @Override
  public String failure() {
    return script.failure();
  }

  @Override
  public String state() {
    return script.state();
  }
}
