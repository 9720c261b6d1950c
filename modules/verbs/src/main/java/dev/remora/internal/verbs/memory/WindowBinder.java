package dev.remora.internal.verbs.memory;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.raw.IbvMwBind;
import dev.remora.internal.verbs.raw.WindowVerbs;
import dev.remora.internal.verbs.rc.UnconnectedQueuePair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;

/** Binds memory windows, on a queue pair that is connected to itself and sends no packet. */
final class WindowBinder implements AutoCloseable {
  /** A bind takes microseconds. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final WindowVerbs verbs;
  private final CompletionQueue completions;
  private final QueuePair queuePair;
  private final MemorySegment request = IbvMwBind.TYPE.allocate(Arena.ofAuto());

  WindowBinder(Nic nic, WindowVerbs verbs) {
    this.verbs = verbs;
    try (var undo = new Undo()) {
      completions = undo.add(new CompletionQueue(nic.context(), 1, null));
      queuePair = undo.add(QueuePair.create(nic.domain(), completions, QueuePair.Shape.LEAST));
      var unconnected = new UnconnectedQueuePair(queuePair, nic, 0);
      undo.keepFor(unconnected.connect(unconnected.endpoint()));
    }
    IbvMwBind.SEND_FLAGS.set(request, IBV_SEND_SIGNALED);
  }

  /**
   * Returns when the NIC has done it. The window's earlier key is then dead, and with a length of
   * zero the new one reaches nothing. After an exception this binder is of no more use.
   */
  void bind(MemoryWindow window, MemoryRegion region, long iova, long length, int access) {
    IbvMwBind.MR.set(request, region.address());
    IbvMwBind.ADDR.set(request, iova);
    IbvMwBind.LENGTH.set(request, length);
    IbvMwBind.MW_ACCESS_FLAGS.set(request, access);
    Calls.check("ibv_bind_mw", verbs.bindMw(queuePair.address(), window.address(), request));
    long start = System.nanoTime();
    int count;
    while ((count = completions.poll()) == 0 && System.nanoTime() - start < PATIENCE_NANOS) {
      Thread.onSpinWait();
    }
    if (count <= 0 || completions.status(0) != IBV_WC_SUCCESS) {
      throw new TransportException(
          Fault.TRANSPORT_ERROR,
          "ibv_bind_mw ended with " + (count <= 0 ? "no completion" : completions.describe(0)));
    }
  }

  @Override
  public void close() {
    queuePair.close();
    completions.close();
  }
}
