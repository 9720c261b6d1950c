package dev.remora.internal.verbs.raw;

/** The constants of {@code mlx5dv.h}, and the statuses that its syndromes stand for. */
public final class Mlx5Constants {
  public static final int MLX5DV_OBJ_QP = 1;
  public static final int MLX5DV_OBJ_CQ = 2;

  public static final int MLX5_SND_DBR = 1;
  public static final int MLX5_SEND_WQE_BB = 64;
  public static final int MLX5_WQE_CTRL_CQ_UPDATE = 2 << 2;
  public static final int MLX5_WQE_CTRL_FENCE = 4 << 5;
  public static final long MLX5_INLINE_SEG = 1L << 31;

  public static final int MLX5_OPCODE_RDMA_WRITE = 0x08;
  public static final int MLX5_OPCODE_RDMA_READ = 0x10;
  public static final int MLX5_OPCODE_ATOMIC_CS = 0x11;
  public static final int MLX5_OPCODE_ATOMIC_FA = 0x12;

  public static final int MLX5_CQ_DOORBELL = 0x20;
  public static final int MLX5_CQ_DB_REQ_NOT = 0;
  public static final int MLX5_CQE_OWNER_MASK = 1;
  public static final int MLX5_CQE_REQ = 0;
  public static final int MLX5_CQE_REQ_ERR = 13;
  public static final int MLX5_CQE_INVALID = 15;
  public static final int MLX5_INLINE_SCATTER_32 = 4;
  public static final int MLX5_INLINE_SCATTER_64 = 8;

  public static final int MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR = 0x01;
  public static final int MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR = 0x02;
  public static final int MLX5_CQE_SYNDROME_LOCAL_PROT_ERR = 0x04;
  public static final int MLX5_CQE_SYNDROME_WR_FLUSH_ERR = 0x05;
  public static final int MLX5_CQE_SYNDROME_BAD_RESP_ERR = 0x10;
  public static final int MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR = 0x11;
  public static final int MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR = 0x12;
  public static final int MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR = 0x13;
  public static final int MLX5_CQE_SYNDROME_REMOTE_OP_ERR = 0x14;
  public static final int MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR = 0x15;
  public static final int MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR = 0x16;
  public static final int MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR = 0x22;

  public static final int IBV_WC_LOC_LEN_ERR = 1;
  public static final int IBV_WC_LOC_QP_OP_ERR = 2;
  public static final int IBV_WC_WR_FLUSH_ERR = 5;
  public static final int IBV_WC_BAD_RESP_ERR = 7;
  public static final int IBV_WC_LOC_ACCESS_ERR = 8;
  public static final int IBV_WC_RETRY_EXC_ERR = 12;
  public static final int IBV_WC_RNR_RETRY_EXC_ERR = 13;
  public static final int IBV_WC_REM_ABORT_ERR = 16;
  public static final int IBV_WC_GENERAL_ERR = 21;

  private Mlx5Constants() {}
}
