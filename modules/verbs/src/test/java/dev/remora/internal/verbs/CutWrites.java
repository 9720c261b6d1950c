package dev.remora.internal.verbs;

import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.util.ArrayList;
import java.util.List;

/** Gets chunks from a transfer queue, which alone can make them, by posing as its link. */
final class CutWrites implements Link {
  private final List<Chunk> chunks = new ArrayList<>();

  private CutWrites() {}

  /** Writes of one size, side by side in both grants. */
  static List<Chunk> of(Grant local, GrantRef remote, int bytes, int count) {
    var link = new CutWrites();
    var queue = new TransferQueue(0, false, null);
    queue.attach(link);
    for (long at = 0; at < (long) bytes * count; at += bytes) {
      queue.add(new RecordedTransfer(Verb.WRITE, local, at, remote, at, bytes, Long.MAX_VALUE));
    }
    queue.pump(0);
    return link.chunks;
  }

  @Override
  public String transport() {
    return "none";
  }

  @Override
  public long chunkBytes() {
    return Integer.MAX_VALUE;
  }

  @Override
  public boolean hasRoom() {
    return true;
  }

  @Override
  public void post(Chunk chunk) {
    chunks.add(chunk);
  }

  @Override
  public int progress(Completions completions) {
    return 0;
  }

  @Override
  public void arm(Runnable wake) {}

  @Override
  public String failure() {
    return null;
  }

  @Override
  public String state() {
    return "RTS";
  }

  @Override
  public void close(Completions completions) {}
}
