package dev.remora.internal.verbs;

import dev.remora.internal.transport.Completions;
import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.GrantRef;
import dev.remora.internal.transport.Link;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TransferQueue;
import dev.remora.internal.transport.Verb;
import dev.remora.internal.transport.Work;
import java.util.ArrayList;
import java.util.List;

/** Gets works from a transfer queue, which alone can make them, by posing as its link. */
final class CutWrites implements Link {
  private final List<Work> works = new ArrayList<>();

  private CutWrites() {}

  /** Writes of one size, side by side in both grants. */
  static List<Work> of(Grant local, GrantRef remote, int bytes, int count) {
    var link = new CutWrites();
    var queue = new TransferQueue(0, false);
    queue.attach(link);
    for (long at = 0; at < (long) bytes * count; at += bytes) {
      queue.add(new RecordedTransfer(Verb.WRITE, local, at, remote, at, bytes, Long.MAX_VALUE));
    }
    queue.pump(0);
    return link.works;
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
  public void post(Work work) {
    works.add(work);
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
