package dev.remora.internal.shm.rma;

import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.Offer;
import dev.remora.internal.shm.control.Waiter;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A link's offer that waits for its answer. It holds nothing that must be freed. */
public record ShmPendingLink(Offer sent, Waiter waiter) implements PendingLink {
  @Override
  public byte[] offer() {
    return sent.toBytes();
  }

  @Override
  public CompletionStage<Link> connect(byte[] answer) {
    try {
      return CompletableFuture.completedFuture(open(Answer.fromBytes(answer)));
    } catch (TransportException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private ShmLink open(Answer answer) {
    sent.requireToken(answer.token());
    ShmLink link;
    try {
      link = ShmLink.connect(answer);
    } catch (IOException e) {
      throw sent.initiator().cannotReach(answer.owner(), e);
    }
    try {
      link.wakeOn(waiter.watchExit(answer.owner().pid()));
      return link;
    } catch (TransportException e) {
      link.free();
      throw e;
    }
  }

  @Override
  public void close() {}
}
