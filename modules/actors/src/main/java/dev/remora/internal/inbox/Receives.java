package dev.remora.internal.inbox;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.memory.Loans;
import dev.remora.internal.peer.Holds;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.value.Handle;
import dev.remora.internal.value.Slots;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/** The memory that one inbox's messages land in: its own slots, and posted buffers. Thread-safe. */
final class Receives {
  final ReceiveQueue queue;
  final Senders senders = new Senders();

  private final Node node;
  private final RdmaRegion slots;
  private final Gate posted;

  /** A buffer that waits for its window is not overtaken by a later one. */
  private CompletableFuture<?> lastPost = Stages.done();

  /** The unreleased arrivals in slots, and one more while the inbox is open. */
  private final AtomicInteger slotUsers = new AtomicInteger(1);

  /** Takes over the region. */
  Receives(Node node, Slots layout, RdmaRegion slots, Consumer<String> onFailure) {
    this.node = node;
    this.slots = slots;
    queue = new ReceiveQueue(layout.maxMessageBytes(), onFailure);
    posted = new Gate(node.settings().limits().backlog());
    GrantRef ref = VALUES.handleOf(slots.buffer()).grant();
    // It is gone already if its owner, the receiver, has stopped. The inbox then closes at once.
    Grant grant = node.grants().find(ref.slot(), ref.key());
    for (int i = 0; grant != null && i < layout.count(); i++) {
      postSlot(new Receive(grant, i * layout.strideBytes(), true));
    }
  }

  synchronized CompletableFuture<Done> post(Handle buffer, Loans loans) {
    if (!node.is(buffer.owner()) || buffer.size() < queue.maxBytes()) {
      throw new TransportException(
          Fault.INVALID,
          "a receive must be on %s and have the %d bytes of its inbox's longest message, but this is %s"
              .formatted(node.id(), queue.maxBytes(), buffer));
    }
    Grant grant = new Holds(node).acquire(buffer, true);
    if (!posted.tryEnter()) {
      grant.release();
      throw new TransportException(
          Fault.OVERLOADED,
          "remora.limits.backlog = %d buffers are posted to the inbox; wait for some arrivals first"
              .formatted(node.settings().limits().backlog()));
    }
    var receive = new Receive(grant, buffer.offset(), false);
    var ready = new CompletableFuture<Receive>();
    Stages.answer(
        ready,
        () ->
            grant.gpu() == null
                ? CompletableFuture.completedFuture(receive)
                : loans
                    .window(buffer, queue.maxBytes())
                    .thenApply(window -> GpuReceive.stage(node, receive, window)));
    CompletableFuture<Done> done =
        inTurn(
                grant.receivesLate()
                    ? ready.thenCompose(it -> senders.confirmFromNowOn().thenApply(_ -> it))
                    : ready,
                loans.copier())
            .whenComplete(
                (_, failure) -> {
                  if (failure != null) {
                    grant.release();
                    posted.leave();
                  }
                });
    lastPost = done;
    return done;
  }

  /** On another thread if it must wait, so that a long line is no deep recursion. */
  private CompletableFuture<Done> inTurn(CompletableFuture<Receive> ready, Executor later) {
    return lastPost
        .handleAsync((_, _) -> Done.done(), lastPost.isDone() ? Runnable::run : later)
        .thenCompose(_ -> ready)
        .thenApply(
            receive -> {
              queue.post(receive);
              return Done.done();
            });
  }

  /** Where a message is for its receiver, or null if it is lost and the inbox has failed. */
  @Nullable Receive settle(Receive landed, int length) {
    Receive.Onward onward = landed.onward();
    if (onward == null) {
      return landed;
    }
    landed.grant().release();
    try {
      return onward.deliver(length);
    } catch (RuntimeException e) {
      queue.fail("a message could not be copied to its GPU buffer: " + e.getMessage());
      return null;
    }
  }

  /** No device holds the receive any more. Its memory is guarded by its arena from here on. */
  void onFilled(Receive receive) {
    if (receive.slot()) {
      slotUsers.incrementAndGet();
    } else {
      posted.leave();
    }
    receive.grant().release();
  }

  void onReleased(Receive receive) {
    if (receive.slot()) {
      postSlot(receive);
      leaveSlots();
    }
  }

  /** Nothing more will be filled. */
  void close() {
    queue.close();
    leaveSlots();
  }

  RdmaBuffer bufferOf(Receive receive, int length) {
    return VALUES.buffer(new Handle(node.id(), receive.grant().ref(), receive.offset(), length));
  }

  private void postSlot(Receive slot) {
    if (slot.grant().tryAcquire()) {
      queue.post(slot);
    }
  }

  private void leaveSlots() {
    if (slotUsers.decrementAndGet() == 0) {
      var _ = slots.release();
    }
  }
}
