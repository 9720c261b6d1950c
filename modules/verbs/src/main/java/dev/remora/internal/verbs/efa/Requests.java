package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.IBV_QP_EX_WITH_RDMA_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_EX_WITH_RDMA_WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_EX_WITH_SEND_WITH_IMM;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_INIT_ATTR_PD;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.ProtectionDomain;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.raw.DatagramVerbs;
import dev.remora.internal.verbs.raw.IbvQpCap;
import dev.remora.internal.verbs.raw.IbvQpInitAttrEx;
import dev.remora.internal.verbs.raw.WrCalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Posts through a queue pair's {@code ibv_wr_*} functions. Each request is signalled and has one
 * scatter entry, which the CPU never reads.
 *
 * <p>The first request takes the provider's lock. Its thread must call {@link #ringDoorbell} before
 * it polls or lets go of the queue pair.
 */
final class Requests {
  /** Where each datagram goes. */
  record Destination(AddressHandle handle, int queuePair, int qkey) {}

  private final WrCalls calls;
  private final @Nullable Destination destination;
  private boolean started;

  /** A connected queue pair takes no destination. */
  Requests(QueuePair queuePair, @Nullable Destination destination) {
    long extended = DatagramVerbs.qpToQpEx(queuePair.address());
    if (extended == 0) {
      throw new TransportException(
          Fault.UNSUPPORTED, "the provider has no ibv_wr_* functions; install a newer rdma-core");
    }
    calls = new WrCalls(extended);
    this.destination = destination;
  }

  /**
   * The attributes of a queue pair for these requests. Its sends and receives share one completion
   * queue.
   */
  static MemorySegment attributes(
      Arena arena,
      int type,
      ProtectionDomain domain,
      CompletionQueue completions,
      int sends,
      int receives) {
    MemorySegment attr = IbvQpInitAttrEx.TYPE.allocate(arena);
    IbvQpInitAttrEx.QP_TYPE.set(attr, type);
    IbvQpInitAttrEx.SEND_CQ.set(attr, completions.address());
    IbvQpInitAttrEx.RECV_CQ.set(attr, completions.address());
    IbvQpInitAttrEx.COMP_MASK.set(attr, IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS);
    IbvQpInitAttrEx.PD.set(attr, domain.address());
    IbvQpInitAttrEx.SEND_OPS_FLAGS.set(
        attr, IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_SEND_WITH_IMM);
    MemorySegment sizes = IbvQpInitAttrEx.CAP.of(attr);
    IbvQpCap.MAX_SEND_WR.set(sizes, sends);
    IbvQpCap.MAX_RECV_WR.set(sizes, receives);
    IbvQpCap.MAX_SEND_SGE.set(sizes, 1);
    IbvQpCap.MAX_RECV_SGE.set(sizes, 1);
    return attr;
  }

  /** Begins a read. {@link #local} must follow. */
  Requests read(long id, int rkey, long remoteAddress) {
    begin(id);
    calls.rdma(true, rkey, remoteAddress);
    return this;
  }

  /** Begins a write. {@link #local} must follow. */
  Requests write(long id, int rkey, long remoteAddress) {
    begin(id);
    calls.rdma(false, rkey, remoteAddress);
    return this;
  }

  /** Begins a send. {@link #local} must follow. */
  Requests send(long id, int immediate) {
    begin(id);
    calls.send(immediate);
    return this;
  }

  /** Ends a request with its local range. */
  void local(int lkey, long address, long length) {
    calls.setRange(lkey, address, (int) length);
    if (destination != null) {
      calls.setAddress(destination.handle.address(), destination.queuePair, destination.qkey);
    }
  }

  /** As {@link #local(int, long, long)}, for a range of a region. */
  void local(MemoryRegion region, long offset, long length) {
    local(region.lkey(), region.iova() + offset, length);
  }

  /** Hands the requests since the last call, if any, to the NIC. Returns the error. */
  int ringDoorbell() {
    if (!started) {
      return 0;
    }
    started = false;
    return calls.complete();
  }

  private void begin(long id) {
    if (!started) {
      started = true;
      calls.start();
    }
    calls.label(id, IBV_SEND_SIGNALED);
  }
}
