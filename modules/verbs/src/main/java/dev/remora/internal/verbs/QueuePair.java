package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_INIT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RESET;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTR;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTS;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_SQD;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_SQE;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPT_RC;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_STATE;

import dev.remora.internal.transport.TransportException;
import dev.remora.internal.verbs.raw.IbvQp;
import dev.remora.internal.verbs.raw.IbvQpAttr;
import dev.remora.internal.verbs.raw.IbvQpCap;
import dev.remora.internal.verbs.raw.IbvQpInitAttr;
import dev.remora.internal.verbs.raw.QueueVerbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A reliable-connection queue pair, in any state. Its stages are built on this. */
final class QueuePair extends Resource {
  private final long address;
  private final int number;
  private final int inlineBytes;

  private QueuePair(
      ProtectionDomain domain, CompletionQueue completions, long address, int inlineBytes) {
    super(domain, completions);
    this.address = address;
    this.inlineBytes = inlineBytes;
    number = IbvQp.QP_NUM.get(IbvQp.TYPE.at(address));
  }

  /** Makes a queue pair in RESET, with as much of {@code inlineBytes} as the device allows. */
  static QueuePair create(
      ProtectionDomain domain, CompletionQueue completions, int depth, int inlineBytes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvQpInitAttr.TYPE.allocate(arena);
      IbvQpInitAttr.QP_TYPE.set(attr, IBV_QPT_RC);
      IbvQpInitAttr.SEND_CQ.set(attr, completions.address());
      IbvQpInitAttr.RECV_CQ.set(attr, completions.address());
      MemorySegment sizes = IbvQpInitAttr.CAP.of(attr);
      IbvQpCap.MAX_SEND_WR.set(sizes, depth);
      IbvQpCap.MAX_SEND_SGE.set(sizes, 1);
      IbvQpCap.MAX_INLINE_DATA.set(sizes, inlineBytes);
      // Nothing is received, but not every provider makes an empty queue.
      IbvQpCap.MAX_RECV_WR.set(sizes, 1);
      IbvQpCap.MAX_RECV_SGE.set(sizes, 1);
      long address =
          Calls.create(
              "ibv_create_qp(max_send_wr %d, max_inline_data %d)".formatted(depth, inlineBytes),
              errno -> QueueVerbs.createQp(errno, domain.address(), attr));
      return new QueuePair(domain, completions, address, inlineBytes);
    } catch (TransportException e) {
      // No query tells the inline limit. A device shows it only by refusing.
      if (inlineBytes == 0) {
        throw e;
      }
      return create(domain, completions, depth, inlineBytes / 2);
    }
  }

  long address() {
    return address;
  }

  int number() {
    return number;
  }

  int inlineBytes() {
    return inlineBytes;
  }

  /** Changes the state, and the attributes that {@code mask} names. Returns the error. */
  int moveTo(int state, int mask, Consumer<MemorySegment> attributes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvQpAttr.TYPE.allocate(arena);
      IbvQpAttr.QP_STATE.set(attr, state);
      attributes.accept(attr);
      return QueueVerbs.modifyQp(address, attr, IBV_QP_STATE | mask);
    }
  }

  /** The state as the device has it now. */
  String state() {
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
  void halt() {
    Calls.warnIfFailed("ibv_modify_qp(to ERR)", moveTo(IBV_QPS_ERR, 0, _ -> {}));
  }

  @Override
  void destroy() {
    Calls.warnIfFailed("ibv_destroy_qp", QueueVerbs.destroyQp(address));
  }
}
