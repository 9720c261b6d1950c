package dev.remora.internal.transport;

import org.jspecify.annotations.Nullable;

/** A link to an inbox that is made of two: one for its sends, and one for its writes. */
public record InboxLink(Link sends, Link writes) implements Link {
  @Override
  public String transport() {
    return writes.transport();
  }

  @Override
  public long chunkBytes() {
    return writes.chunkBytes();
  }

  @Override
  public Abilities abilities() {
    return writes.abilities();
  }

  @Override
  public boolean hasRoom() {
    return sends.hasRoom() && writes.hasRoom();
  }

  @Override
  public void post(Work work) {
    (work.verb() == Verb.SEND ? sends : writes).post(work);
  }

  @Override
  public int progress(Completions completions) {
    return writes.progress(completions) + sends.progress(completions);
  }

  @Override
  public void arm(Runnable wake) {
    sends.arm(wake);
    writes.arm(wake);
  }

  @Override
  public @Nullable String failure() {
    String failure = writes.failure();
    return failure != null ? failure : sends.failure();
  }

  @Override
  public String state() {
    return failure() == null ? "RTS" : "ERR";
  }

  @Override
  public void close(Completions completions) {
    sends.close(completions);
    writes.close(completions);
  }
}
