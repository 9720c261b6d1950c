package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_INIT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTR;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPS_RTS;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_ACCESS_FLAGS;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_AV;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_DEST_QPN;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_MAX_DEST_RD_ATOMIC;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_MAX_QP_RD_ATOMIC;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_MIN_RNR_TIMER;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_PATH_MTU;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_PKEY_INDEX;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_PORT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_RETRY_CNT;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_RNR_RETRY;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_RQ_PSN;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_SQ_PSN;
import static dev.remora.internal.verbs.raw.Constants.IBV_QP_TIMEOUT;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Handshakes;
import dev.remora.internal.verbs.core.Mtu;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.NicSettings;
import dev.remora.internal.verbs.core.Port;
import dev.remora.internal.verbs.core.PortState;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.raw.DataPath;
import dev.remora.internal.verbs.raw.IbvAhAttr;
import dev.remora.internal.verbs.raw.IbvGlobalRoute;
import dev.remora.internal.verbs.raw.IbvQpAttr;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.ThreadLocalRandom;

/** A queue pair in INIT: it has an address to tell a peer, and cannot post. It owns nothing. */
public final class UnconnectedQueuePair {

  private final QueuePair queuePair;
  private final DataPath dataPath;
  private final Port.Address address;
  private final NicSettings settings;
  private final Endpoint own;

  /** Takes a queue pair from RESET to INIT. {@code access} is what the peer may do through it. */
  public UnconnectedQueuePair(QueuePair queuePair, Nic nic, int access) {
    this.queuePair = queuePair;
    dataPath = nic.context().dataPath();
    address = nic.port().address();
    settings = nic.settings();
    PortState port = address.state();
    own =
        new Endpoint(
            address.slot().gid(),
            port.lid(),
            address.isRouted(settings),
            queuePair.number(),
            settings.psn() >= 0
                ? settings.psn()
                : ThreadLocalRandom.current().nextInt(Handshakes.NUMBERS),
            Mtu.bytes(Mtu.code(Math.min(settings.mtu(), port.mtuBytes()))),
            nic.outstandingReads(),
            port.maxMessageBytes());
    toInit(access);
  }

  public Endpoint endpoint() {
    return own;
  }

  /** Goes on to RTS. On RoCE the kernel looks up the peer's MAC address, which may take seconds. */
  public ConnectedQueuePair connect(Endpoint peer) {

    Agreement terms = Agreement.between(own, peer);
    toReadyToReceive(peer, terms);
    toReadyToSend(terms);
    return new ConnectedQueuePair(queuePair, dataPath, terms);
  }

  private void toInit(int access) {
    int error =
        queuePair.moveTo(
            IBV_QPS_INIT,
            IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
            attr -> {
              IbvQpAttr.PKEY_INDEX.set(attr, settings.pkeyIndex());
              IbvQpAttr.PORT_NUM.set(attr, address.port());
              IbvQpAttr.QP_ACCESS_FLAGS.set(attr, access);
            });
    Calls.check(
        "ibv_modify_qp(to INIT, port_num %d, pkey_index %d)"
            .formatted(address.port(), settings.pkeyIndex()),
        error);
  }

  private void toReadyToReceive(Endpoint peer, Agreement terms) {
    int error =
        queuePair.moveTo(
            IBV_QPS_RTR,
            IBV_QP_AV
                | IBV_QP_PATH_MTU
                | IBV_QP_DEST_QPN
                | IBV_QP_RQ_PSN
                | IBV_QP_MAX_DEST_RD_ATOMIC
                | IBV_QP_MIN_RNR_TIMER,
            attr -> {
              writePath(IbvQpAttr.AH_ATTR.of(attr), peer, terms.routed());
              IbvQpAttr.PATH_MTU.set(attr, Mtu.code(terms.mtuBytes()));
              IbvQpAttr.DEST_QP_NUM.set(attr, peer.queuePair());
              IbvQpAttr.RQ_PSN.set(attr, peer.psn());
              IbvQpAttr.MAX_DEST_RD_ATOMIC.set(attr, terms.reads());
              IbvQpAttr.MIN_RNR_TIMER.set(attr, settings.minRnrTimer());
            });
    if (error != 0) {
      String call =
          "ibv_modify_qp(to RTR, sgid_index %d, dgid %s, dlid %d, sl %d, path_mtu %d, max_dest_rd_atomic %d)"
              .formatted(
                  address.slot().index(),
                  peer.gid(),
                  peer.lid(),
                  settings.serviceLevel(),
                  terms.mtuBytes(),
                  terms.reads());
      throw new TransportException(
          Fault.UNREACHABLE,
          Calls.describe(call, error) + "; check that " + own.gid() + " has a route to the peer");
    }
  }

  private void writePath(MemorySegment path, Endpoint peer, boolean routed) {
    IbvAhAttr.PORT_NUM.set(path, address.port());
    IbvAhAttr.DLID.set(path, peer.lid());
    IbvAhAttr.SL.set(path, settings.serviceLevel());
    if (routed) {
      IbvAhAttr.IS_GLOBAL.set(path, 1);
      MemorySegment route = IbvAhAttr.GRH.of(path);
      IbvGlobalRoute.DGID.of(route).copyFrom(MemorySegment.ofArray(peer.gid().toBytes()));
      IbvGlobalRoute.SGID_INDEX.set(route, address.slot().index());
      IbvGlobalRoute.HOP_LIMIT.set(route, settings.hopLimit());
      IbvGlobalRoute.TRAFFIC_CLASS.set(route, settings.trafficClass());
    }
  }

  private void toReadyToSend(Agreement terms) {
    int retryCount = settings.retryCount();
    int rnrRetry = settings.rnrRetry();
    int error =
        queuePair.moveTo(
            IBV_QPS_RTS,
            IBV_QP_SQ_PSN
                | IBV_QP_MAX_QP_RD_ATOMIC
                | IBV_QP_TIMEOUT
                | IBV_QP_RETRY_CNT
                | IBV_QP_RNR_RETRY,
            attr -> {
              IbvQpAttr.SQ_PSN.set(attr, own.psn());
              IbvQpAttr.MAX_RD_ATOMIC.set(attr, terms.reads());
              IbvQpAttr.TIMEOUT.set(attr, settings.ackTimeout());
              IbvQpAttr.RETRY_CNT.set(attr, retryCount);
              IbvQpAttr.RNR_RETRY.set(attr, rnrRetry);
            });
    Calls.check(
        "ibv_modify_qp(to RTS, max_rd_atomic %d, timeout %d, retry_cnt %d, rnr_retry %d)"
            .formatted(terms.reads(), settings.ackTimeout(), retryCount, rnrRetry),
        error);
  }
}
