package dev.remora.internal.shm;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** An offer that waits for its answer. It holds nothing that must be freed. */
record ShmPendingLink(Offer made, Waiter waiter) implements PendingLink {
  @Override
  public byte[] offer() {
    return made.toBytes();
  }

  @Override
  public CompletionStage<Link> connect(byte[] answer) {
    try {
      return CompletableFuture.completedFuture(openWatched(Answer.fromBytes(answer)));
    } catch (TransportException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private ShmLink openWatched(Answer answer) {
    ShmLink link = open(answer);
    try {
      link.wakeOn(waiter.watchExit(answer.owner().pid()));
      return link;
    } catch (TransportException e) {
      link.free();
      throw e;
    }
  }

  ShmLink open(Answer answer) {
    if (answer.token() != made.token()) {
      throw new TransportException(Fault.INVALID, "the peer's answer belongs to another offer");
    }
    try {
      return ShmLink.connect(answer);
    } catch (IOException e) {
      throw made.initiator().cannotReach(answer.owner(), e);
    }
  }

  @Override
  public void close() {}
}
