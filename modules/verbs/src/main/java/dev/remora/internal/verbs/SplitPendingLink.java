package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A {@link SplitLink} that waits for the peer's answer. */
record SplitPendingLink(VerbsPendingLink writes, VerbsPendingLink reads) implements PendingLink {
  /** Keeps ways to close it in {@code unfinished}, until it is connected or closed. */
  static SplitPendingLink create(Nic nic, Set<Runnable> unfinished) {
    var writes = new VerbsPendingLink(nic, false, unfinished);
    try {
      return new SplitPendingLink(writes, new VerbsPendingLink(nic, false, unfinished));
    } catch (RuntimeException e) {
      writes.close();
      throw e;
    }
  }

  @Override
  public byte[] offer() {
    return new SplitEndpoints(writes.endpoint(), reads.endpoint()).toBytes();
  }

  @Override
  public CompletionStage<Link> connect(byte[] answer) {
    SplitEndpoints peer;
    try {
      peer = SplitEndpoints.fromBytes(answer);
    } catch (TransportException malformed) {
      close();
      return CompletableFuture.failedFuture(malformed);
    }
    CompletableFuture<VerbsLink> first = writes.open(peer.writes().toBytes());
    CompletableFuture<VerbsLink> second = reads.open(peer.reads().toBytes());
    return CompletableFuture.allOf(first, second)
        .handle(
            (_, failure) -> {
              if (failure != null) {
                closeIfOpened(first);
                closeIfOpened(second);
                throw TransportException.from(failure);
              }
              return new SplitLink(first.resultNow(), second.resultNow());
            });
  }

  @Override
  public void close() {
    writes.close();
    reads.close();
  }

  private static void closeIfOpened(CompletableFuture<VerbsLink> done) {
    if (!done.isCompletedExceptionally()) {
      done.resultNow().close((_, _, _) -> {});
    }
  }
}
