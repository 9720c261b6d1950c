package dev.remora.internal.shm;

import dev.remora.internal.transport.InboxLink;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** An offer to an inbox that waits for its answer. It holds nothing that must be freed. */
record PendingInboxLink(InboxOffer made, Waiter waiter) implements PendingLink {
  @Override
  public byte[] offer() {
    return made.toBytes();
  }

  @Override
  public CompletionStage<Link> connect(byte[] answer) {
    try {
      return CompletableFuture.completedFuture(open(InboxAnswer.fromBytes(answer)));
    } catch (TransportException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private Link open(InboxAnswer answer) {
    Identity owner = answer.lane().owner();
    Deque<Runnable> undo = new ArrayDeque<>();
    try {
      ShmLink writes = new ShmPendingLink(made.lane(), waiter).open(answer.lane());
      undo.push(writes::free);
      Ring ring = Ring.mapOf(answer);
      undo.push(ring::unmap);
      Bell bell = waiter.connect(made.bell(), owner.pid(), answer.bell());
      undo.clear();
      return new InboxLink(new RingLink(writes, ring, bell, answer.maxBytes()), writes);
    } catch (IOException e) {
      throw made.lane().initiator().cannotReach(owner, e);
    } finally {
      undo.forEach(Runnable::run);
    }
  }

  @Override
  public void close() {}
}
