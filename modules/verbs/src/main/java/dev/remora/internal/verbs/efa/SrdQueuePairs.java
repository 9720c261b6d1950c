package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.EFADV_QP_DRIVER_TYPE_SRD;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_INIT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTR;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTS;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPT_DRIVER;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_PKEY_INDEX;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_PORT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_QKEY;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_SQ_PSN;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.raw.EfadvQpInitAttr;
import dev.remora.internal.verbs.raw.IbvDeviceAttr;
import dev.remora.internal.verbs.raw.IbvQpAttr;
import dev.remora.internal.verbs.raw.Libefa;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Makes SRD queue pairs. They have no peer, and so go to RTS at once. */
final class SrdQueuePairs {
  private SrdQueuePairs() {}

  /** Leaves it to {@code undo} to free the queue pair if the caller then fails. */
  static QueuePair create(
      Nic nic, CompletionQueue completions, int sends, int receives, int qkey, Undo undo) {
    QueuePair queuePair;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr =
          Requests.attributes(arena, IBV_QPT_DRIVER, nic.domain(), completions, sends, receives);
      MemorySegment efaAttr = EfadvQpInitAttr.TYPE.allocate(arena);
      EfadvQpInitAttr.DRIVER_QP_TYPE.set(efaAttr, EFADV_QP_DRIVER_TYPE_SRD);
      long address =
          Calls.create(
              "efadv_create_qp_ex(max_send_wr %d, max_recv_wr %d)".formatted(sends, receives),
              errno -> Libefa.createQp(errno, nic.context().address(), attr, efaAttr));
      queuePair =
          undo.add(
              new QueuePair(address, new QueuePair.Shape(sends, 1, 0), nic.domain(), completions));
    } catch (TransportException e) {
      if (e.fault() != Fault.OUT_OF_MEMORY) {
        throw e;
      }
      throw new TransportException(
          e.fault(),
          "%s; %s has %d queue pairs for all of its processes, and a node takes up to four for each peer; disconnect idle peers"
              .formatted(
                  e.getMessage(),
                  nic.context().name(),
                  nic.context().queryDevice(IbvDeviceAttr.MAX_QP::get)),
          e);
    }
    int port = nic.port().number();
    int pkeyIndex = nic.settings().pkeyIndex();
    Calls.check(
        "ibv_modify_qp(to INIT, port_num %d, pkey_index %d)".formatted(port, pkeyIndex),
        queuePair.moveTo(
            IBV_QPS_INIT,
            IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
            attr -> {
              IbvQpAttr.PKEY_INDEX.set(attr, pkeyIndex);
              IbvQpAttr.PORT_NUM.set(attr, port);
              IbvQpAttr.QKEY.set(attr, qkey);
            }));
    Calls.check("ibv_modify_qp(to RTR)", queuePair.moveTo(IBV_QPS_RTR, 0, _ -> {}));
    Calls.check("ibv_modify_qp(to RTS)", queuePair.moveTo(IBV_QPS_RTS, IBV_QP_SQ_PSN, _ -> {}));
    return queuePair;
  }
}
