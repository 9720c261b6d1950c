package dev.remora.internal.verbs.raw;

/** The enum values and macros in use, under their C names. */
public final class Constants {
  public static final int IBV_ACCESS_LOCAL_WRITE = 1;
  public static final int IBV_ACCESS_REMOTE_WRITE = 1 << 1;
  public static final int IBV_ACCESS_REMOTE_READ = 1 << 2;
  public static final int IBV_ACCESS_REMOTE_ATOMIC = 1 << 3;
  public static final int IBV_ACCESS_MW_BIND = 1 << 4;
  public static final int IBV_ACCESS_RELAXED_ORDERING = 1 << 20;

  public static final int IBV_MW_TYPE_1 = 1;

  public static final int IBV_ATOMIC_NONE = 0;

  public static final int IBV_PORT_ACTIVE = 4;
  public static final int IBV_LINK_LAYER_ETHERNET = 2;
  public static final int IBV_QPF_GRH_REQUIRED = 1;
  public static final int IBV_MTU_256 = 1;
  public static final int IBV_MTU_4096 = 5;

  public static final int IBV_GID_TYPE_IB = 0;
  public static final int IBV_GID_TYPE_ROCE_V1 = 1;
  public static final int IBV_GID_TYPE_ROCE_V2 = 2;

  public static final int IBV_QPT_RC = 2;
  public static final int IBV_QPT_DRIVER = 0xff;

  public static final int IBV_QP_INIT_ATTR_PD = 1;
  public static final int IBV_QP_INIT_ATTR_SEND_OPS_FLAGS = 1 << 6;

  public static final int IBV_QP_EX_WITH_RDMA_WRITE = 1;
  public static final int IBV_QP_EX_WITH_SEND_WITH_IMM = 1 << 3;
  public static final int IBV_QP_EX_WITH_RDMA_READ = 1 << 4;

  public static final int EFADV_QP_DRIVER_TYPE_SRD = 0;
  public static final int EFADV_DEVICE_ATTR_CAPS_RDMA_READ = 1;
  public static final int EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE = 1 << 3;

  public static final int IBV_QPS_RESET = 0;
  public static final int IBV_QPS_INIT = 1;
  public static final int IBV_QPS_RTR = 2;
  public static final int IBV_QPS_RTS = 3;
  public static final int IBV_QPS_SQD = 4;
  public static final int IBV_QPS_SQE = 5;
  public static final int IBV_QPS_ERR = 6;

  public static final int IBV_QP_STATE = 1;
  public static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
  public static final int IBV_QP_PKEY_INDEX = 1 << 4;
  public static final int IBV_QP_PORT = 1 << 5;
  public static final int IBV_QP_QKEY = 1 << 6;
  public static final int IBV_QP_AV = 1 << 7;
  public static final int IBV_QP_PATH_MTU = 1 << 8;
  public static final int IBV_QP_TIMEOUT = 1 << 9;
  public static final int IBV_QP_RETRY_CNT = 1 << 10;
  public static final int IBV_QP_RNR_RETRY = 1 << 11;
  public static final int IBV_QP_RQ_PSN = 1 << 12;
  public static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
  public static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
  public static final int IBV_QP_SQ_PSN = 1 << 16;
  public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
  public static final int IBV_QP_DEST_QPN = 1 << 20;

  public static final int IBV_WR_RDMA_WRITE = 0;
  public static final int IBV_WR_SEND_WITH_IMM = 3;
  public static final int IBV_WR_RDMA_READ = 4;
  public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
  public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
  public static final int IBV_SEND_FENCE = 1;
  public static final int IBV_SEND_SIGNALED = 1 << 1;
  public static final int IBV_SEND_INLINE = 1 << 3;

  public static final int IBV_WC_SUCCESS = 0;
  public static final int IBV_WC_LOC_PROT_ERR = 4;
  public static final int IBV_WC_REM_INV_REQ_ERR = 9;
  public static final int IBV_WC_REM_ACCESS_ERR = 10;
  public static final int IBV_WC_REM_OP_ERR = 11;
  public static final int IBV_WC_GENERAL_ERR = 21;
  public static final int IBV_WC_WITH_IMM = 1 << 1;

  public static final int IBV_EVENT_CQ_ERR = 0;
  public static final int IBV_EVENT_QP_FATAL = 1;
  public static final int IBV_EVENT_QP_REQ_ERR = 2;
  public static final int IBV_EVENT_QP_ACCESS_ERR = 3;
  public static final int IBV_EVENT_DEVICE_FATAL = 8;
  public static final int IBV_EVENT_PORT_ACTIVE = 9;
  public static final int IBV_EVENT_PORT_ERR = 10;
  public static final int IBV_EVENT_LID_CHANGE = 11;
  public static final int IBV_EVENT_PKEY_CHANGE = 12;

  public static final int EIO = 5;
  public static final int ENODATA = 61;
  public static final int EOPNOTSUPP = 95;

  private Constants() {}
}
