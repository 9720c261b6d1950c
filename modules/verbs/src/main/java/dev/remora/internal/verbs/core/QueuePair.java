package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_INIT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RESET;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTR;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTS;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_SQD;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_SQE;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPT_RC;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_STATE;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.raw.IbvQp;
import dev.remora.internal.verbs.raw.IbvQpAttr;
import dev.remora.internal.verbs.raw.IbvQpCap;
import dev.remora.internal.verbs.raw.IbvQpInitAttr;
import dev.remora.internal.verbs.raw.QueueVerbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A queue pair, in any state. */
public final class QueuePair extends Resource {
  /** The size of a send queue, and the most scatter entries and inline bytes of a request. */
  public record Shape(int depth, int ranges, int inlineBytes) {
    public static final Shape LEAST = new Shape(1, 1, 0);
  }

  private final long address;
  private final int number;
  private final Shape shape;

  public QueuePair(long address, Shape shape, Resource... parents) {
    super(parents);
    this.address = address;
    this.shape = shape;
    number = IbvQp.QP_NUM.get(IbvQp.TYPE.at(address));
  }

  /** Makes a queue pair that takes no messages. Not every provider makes an empty receive queue. */
  public static QueuePair create(
      ProtectionDomain domain, CompletionQueue completions, Shape wanted) {
    return create(domain, completions, wanted, 1);
  }

  /**
   * Makes a reliable connection's queue pair in RESET, with as much of the wanted shape as the
   * device allows.
   */
  public static QueuePair create(
      ProtectionDomain domain, CompletionQueue completions, Shape wanted, int receives) {
    // No query tells the inline limit, or how large a request may be in so deep a queue. A device
    // shows them only by refusing. mlx5's max_qp_wr counts blocks, of which a request takes
    // several.
    for (Shape shape = wanted; ; ) {
      try {
        return createExactly(domain, completions, receives, shape);
      } catch (TransportException e) {
        if (shape.inlineBytes > 0) {
          shape = new Shape(shape.depth, shape.ranges, shape.inlineBytes / 2);
        } else if (shape.ranges > 1) {
          shape = new Shape(shape.depth, shape.ranges / 2, wanted.inlineBytes);
        } else if (shape.depth > 1 && e.fault() != Fault.OUT_OF_MEMORY) {
          shape = new Shape(shape.depth / 2, wanted.ranges, wanted.inlineBytes);
        } else {
          throw e;
        }
      }
    }
  }

  private static QueuePair createExactly(
      ProtectionDomain domain, CompletionQueue completions, int receives, Shape shape) {
    try (Arena arena = Arena.ofConfined()) {
      // With sq_sig_all, which stays zero, mlx5
      // would copy the responses of small reads with the CPU.
      MemorySegment attr = IbvQpInitAttr.TYPE.allocate(arena);
      IbvQpInitAttr.QP_TYPE.set(attr, IBV_QPT_RC);
      IbvQpInitAttr.SEND_CQ.set(attr, completions.address());
      IbvQpInitAttr.RECV_CQ.set(attr, completions.address());
      MemorySegment sizes = IbvQpInitAttr.CAP.of(attr);
      IbvQpCap.MAX_SEND_WR.set(sizes, shape.depth);
      IbvQpCap.MAX_SEND_SGE.set(sizes, shape.ranges);
      IbvQpCap.MAX_INLINE_DATA.set(sizes, shape.inlineBytes);
      IbvQpCap.MAX_RECV_WR.set(sizes, receives);
      IbvQpCap.MAX_RECV_SGE.set(sizes, 1);
      long address =
          Calls.create(
              "ibv_create_qp(max_send_wr %d, max_send_sge %d, max_inline_data %d)"
                  .formatted(shape.depth, shape.ranges, shape.inlineBytes),
              errno -> QueueVerbs.createQp(errno, domain.address(), attr));
      int ranges = Math.clamp(IbvQpCap.MAX_SEND_SGE.get(sizes), 1, shape.ranges);
      return new QueuePair(
          address, new Shape(shape.depth, ranges, shape.inlineBytes), domain, completions);
    }
  }

  public long address() {
    return address;
  }

  public int number() {
    return number;
  }

  public Shape shape() {
    return shape;
  }

  /** Changes the state, and the attributes that {@code mask} names. Returns the error. */
  public int moveTo(int state, int mask, Consumer<MemorySegment> attributes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvQpAttr.TYPE.allocate(arena);
      IbvQpAttr.QP_STATE.set(attr, state);
      attributes.accept(attr);
      return QueueVerbs.modifyQp(address, attr, IBV_QP_STATE | mask);
    }
  }

  /** The state as the device has it now. */
  public String state() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvQpAttr.TYPE.allocate(arena);
      int error =
          QueueVerbs.queryQp(address, attr, IBV_QP_STATE, IbvQpInitAttr.TYPE.allocate(arena));
      return switch (error == 0 ? IbvQpAttr.QP_STATE.get(attr) : IBV_QPS_ERR) {
        case IBV_QPS_RESET -> "RESET";
        case IBV_QPS_INIT -> "INIT";
        case IBV_QPS_RTR -> "RTR";
        case IBV_QPS_RTS -> "RTS";
        case IBV_QPS_SQD -> "SQD";
        case IBV_QPS_SQE -> "SQE";
        case IBV_QPS_ERR -> "ERR";
        default -> "UNKNOWN";
      };
    }
  }

  /** Moves to ERR, where nothing more is sent or served, and what is queued is flushed. */
  public void halt() {
    if (!isClosed()) {
      Calls.warnIfFailed("ibv_modify_qp(to ERR)", moveTo(IBV_QPS_ERR, 0, _ -> {}));
    }
  }

  @Override
  protected void destroy() {
    Calls.warnIfFailed("ibv_destroy_qp", QueueVerbs.destroyQp(address));
  }
}
