package dev.remora.internal.verbs.mlx5;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_LOC_PROT_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_INV_REQ_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_OP_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_BAD_RESP_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_GENERAL_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_LOC_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_LOC_LEN_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_LOC_QP_OP_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_REM_ABORT_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_RETRY_EXC_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_RNR_RETRY_EXC_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.IBV_WC_WR_FLUSH_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_INVALID;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_OWNER_MASK;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_REQ;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_REQ_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_BAD_RESP_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_LOCAL_PROT_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_REMOTE_OP_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQE_SYNDROME_WR_FLUSH_ERR;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQ_DB_REQ_NOT;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_CQ_DOORBELL;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_INLINE_SCATTER_32;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_INLINE_SCATTER_64;

import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.verbs.core.CompletionSource;
import dev.remora.internal.verbs.raw.Mlx5Cqe64;
import dev.remora.internal.verbs.raw.Mlx5ErrCqe;
import dev.remora.internal.verbs.raw.Mlx5dvCq;
import dev.remora.internal.verbs.raw.QueueVerbs;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Reads the completions of one send queue from the ring that an mlx5 NIC writes them to.
 *
 * <p>Entries are never cleared. The NIC flips their owner bit with each lap instead.
 */
public final class Mlx5Completions implements CompletionSource {
  private static final int BATCH = 32;

  /** The words of the doorbell record, which {@code mlx5dv.h} does not name. */
  private static final int CONSUMED_WORD = 0;

  private static final int ARM_WORD = 1;

  private static final int INDEX_MASK = 0xff_ffff;
  private static final int SEQUENCE_MASK = 3;
  private static final int SEQUENCE_SHIFT = 28;
  private static final int OPCODE_SHIFT = 4;

  /** The NIC puts a read's bytes in the entry only for queue pairs of a kind that links are not. */
  private static final int HOLDS_DATA = MLX5_INLINE_SCATTER_32 | MLX5_INLINE_SCATTER_64;

  private final Mlx5SendQueue sends;
  private final Mlx5Doorbell doorbell;
  private final long first;
  private final long stride;
  private final int entries;
  private final int number;
  private final long[] ids = new long[BATCH];
  private int consumed;
  private int events;

  /** An error ends its batch, so there is one at the most. */
  private int failedIndex = -1;

  private int failedKind;
  private int syndrome;
  private int vendorSyndrome;

  /** Takes a {@code mlx5dv_cq}. */
  Mlx5Completions(MemorySegment cq, Mlx5SendQueue sends) {
    this.sends = sends;
    doorbell =
        new Mlx5Doorbell(Mlx5dvCq.DBREC.get(cq), Mlx5dvCq.CQ_UAR.get(cq) + MLX5_CQ_DOORBELL, 0);
    stride = Mlx5dvCq.CQE_SIZE.get(cq);
    // An entry of 128 bytes has the completion in its second half.
    first = Mlx5dvCq.BUF.get(cq) + stride - Mlx5Cqe64.TYPE.size();
    entries = Mlx5dvCq.CQE_CNT.get(cq);
    number = Mlx5dvCq.CQN.get(cq);
  }

  @Override
  public int poll() {
    int count = 0;
    failedIndex = -1;
    while (count < BATCH && failedIndex < 0) {
      long entry = first + (consumed & (entries - 1)) * stride;
      int kind = Mlx5Cqe64.OP_OWN.get(entry);
      // No other byte is read before this one, and the next call reads it anew.
      VarHandle.acquireFence();
      int lap = (consumed & entries) == 0 ? 0 : MLX5_CQE_OWNER_MASK;
      if (kind >> OPCODE_SHIFT == MLX5_CQE_INVALID || (kind & MLX5_CQE_OWNER_MASK) != lap) {
        break;
      }
      if (kind >> OPCODE_SHIFT != MLX5_CQE_REQ || (kind & HOLDS_DATA) != 0) {
        boolean explained = kind >> OPCODE_SHIFT == MLX5_CQE_REQ_ERR;
        failedIndex = count;
        failedKind = kind;
        syndrome = explained ? Mlx5ErrCqe.SYNDROME.get(entry) : 0;
        vendorSyndrome = explained ? Mlx5ErrCqe.VENDOR_ERR_SYND.get(entry) : 0;
      }
      ids[count++] = sends.retire(Mlx5Cqe64.WQE_COUNTER.get(entry));
      consumed++;
    }
    if (count > 0) {
      doorbell.note(CONSUMED_WORD, consumed & INDEX_MASK);
    }
    return count;
  }

  @Override
  public long requestId(int index) {
    return ids[index];
  }

  @Override
  public int status(int index) {
    return index == failedIndex ? statusOf(syndrome) : IBV_WC_SUCCESS;
  }

  @Override
  public String describe(int index) {
    return "%s (op_own 0x%x, syndrome 0x%x, vendor error 0x%x)"
        .formatted(
            Libc.string(QueueVerbs.wcStatusText(status(index))),
            failedKind,
            syndrome,
            vendorSyndrome);
  }

  /** The NIC ignores a request whose sequence number is that of an event that it has raised. */
  @Override
  public int requestEvent() {
    int command =
        ((events & SEQUENCE_MASK) << SEQUENCE_SHIFT) | MLX5_CQ_DB_REQ_NOT | (consumed & INDEX_MASK);
    doorbell.note(ARM_WORD, command);
    doorbell.ring(command, number);
    return 0;
  }

  @Override
  public void onEvent() {
    events++;
  }

  private static int statusOf(int syndrome) {
    return switch (syndrome) {
      case MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR -> IBV_WC_LOC_LEN_ERR;
      case MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR -> IBV_WC_LOC_QP_OP_ERR;
      case MLX5_CQE_SYNDROME_LOCAL_PROT_ERR -> IBV_WC_LOC_PROT_ERR;
      case MLX5_CQE_SYNDROME_WR_FLUSH_ERR -> IBV_WC_WR_FLUSH_ERR;
      case MLX5_CQE_SYNDROME_BAD_RESP_ERR -> IBV_WC_BAD_RESP_ERR;
      case MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR -> IBV_WC_LOC_ACCESS_ERR;
      case MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR -> IBV_WC_REM_INV_REQ_ERR;
      case MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR -> IBV_WC_REM_ACCESS_ERR;
      case MLX5_CQE_SYNDROME_REMOTE_OP_ERR -> IBV_WC_REM_OP_ERR;
      case MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR -> IBV_WC_RETRY_EXC_ERR;
      case MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR -> IBV_WC_RNR_RETRY_EXC_ERR;
      case MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR -> IBV_WC_REM_ABORT_ERR;
      default -> IBV_WC_GENERAL_ERR;
    };
  }
}
