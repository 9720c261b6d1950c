package dev.remora.internal.verbs;

import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.Set;

/** The queue pairs that serve one peer's {@link SplitLink}. */
record SplitPassiveEnd(VerbsPassiveEnd writes, VerbsPassiveEnd reads) implements PassiveEnd {
  /** Keeps ways to release it in {@code unfinished}, until it is released. */
  static SplitPassiveEnd create(Nic nic, SplitEndpoints peer, Set<Runnable> unfinished) {
    var writes = new VerbsPassiveEnd(nic, peer.writes(), unfinished);
    try {
      return new SplitPassiveEnd(writes, new VerbsPassiveEnd(nic, peer.reads(), unfinished));
    } catch (RuntimeException e) {
      writes.release();
      throw e;
    }
  }

  @Override
  public byte[] answer() {
    return new SplitEndpoints(writes.endpoint(), reads.endpoint()).toBytes();
  }

  @Override
  public String state() {
    String state = writes.state();
    return state.equals("RTS") ? reads.state() : state;
  }

  @Override
  public boolean tryRelease() {
    writes.release();
    reads.release();
    return true;
  }
}
