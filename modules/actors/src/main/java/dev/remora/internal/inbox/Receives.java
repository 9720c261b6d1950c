package dev.remora.internal.inbox;

import static dev.remora.RdmaInternals.handleOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaRegion;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.Slots;
import dev.remora.internal.runtime.Limiter;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.pekko.Done;

/** The memory that one inbox's messages land in: its own slots, and posted buffers. Thread-safe. */
final class Receives {
  final ReceiveQueue queue;

  private final Node node;
  private final RdmaRegion slots;
  private final Limiter posted;

  /** Orders the posts, so that a GPU buffer that waits for its staging window is not overtaken. */
  private CompletableFuture<?> lastPost = Stages.done();

  /** The unreleased arrivals in slots, and one more while the inbox is open. */
  private final AtomicInteger slotUsers = new AtomicInteger(1);

  /** Takes over the region. */
  Receives(Node node, Slots layout, RdmaRegion slots, Consumer<String> onFailure) {
    this.node = node;
    this.slots = slots;
    queue = new ReceiveQueue(layout.maxMessageBytes(), onFailure);
    posted = new Limiter(node.settings().limits().backlog());
    GrantRef ref = handleOf(slots.buffer()).grant();
    // The grant is gone if the receiver, which owns it, has stopped. The inbox then closes at once.
    Grant grant = node.grants().find(ref.slot(), ref.key());
    for (int i = 0; grant != null && i < layout.count(); i++) {
      postSlot(new Receive(grant, i * layout.strideBytes(), true));
    }
  }

  synchronized CompletableFuture<Done> post(Handle buffer, PooledMemory pooledMemory) {
    if (!node.is(buffer.owner()) || buffer.size() < queue.maxBytes()) {
      throw new TransportException(
          Fault.INVALID,
          "a receive must be on %s and have the %d bytes of its inbox's longest message, but this is %s"
              .formatted(node.id(), queue.maxBytes(), buffer));
    }
    Grant grant = Pins.pin(node, buffer, true);
    if (!posted.tryEnter()) {
      grant.release();
      throw new TransportException(
          Fault.OVERLOADED,
          "remora.limits.backlog = %d buffers are posted to the inbox; wait for some arrivals first"
              .formatted(node.settings().limits().backlog()));
    }
    var receive = new Receive(grant, buffer.offset(), false);
    CompletableFuture<Receive> ready =
        Stages.attempt(
            () ->
                grant.gpu() == null
                    ? CompletableFuture.completedFuture(receive)
                    : pooledMemory
                        .window(buffer, queue.maxBytes())
                        .thenApply(window -> GpuReceive.stage(node, receive, window)));
    CompletableFuture<Done> done =
        postInOrder(ready, pooledMemory.copier())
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

  /**
   * Posts after the previous post; on another thread if that is pending, to avoid a deep recursion.
   */
  private CompletableFuture<Done> postInOrder(CompletableFuture<Receive> ready, Executor later) {
    return lastPost
        .handleAsync((_, _) -> Done.done(), lastPost.isDone() ? Runnable::run : later)
        .thenCompose(_ -> ready)
        .thenApply(
            receive -> {
              queue.post(receive);
              return Done.done();
            });
  }

  /** Unpins a receive that holds a whole message. From here on only its arena guards the memory. */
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

  RdmaBuffer bufferOf(Receive receive, int length) {
    return RdmaInternals.buffer(
        new Handle(node.id(), receive.grant().ref(), receive.offset(), length));
  }

  private void postSlot(Receive slot) {
    if (slot.grant().tryAcquire()) {
      queue.post(slot);
    }
  }

  /** Called for each released slot, and once when nothing more will be filled. */
  void leaveSlots() {
    if (slotUsers.decrementAndGet() == 0) {
      var _ = slots.release();
    }
  }
}
