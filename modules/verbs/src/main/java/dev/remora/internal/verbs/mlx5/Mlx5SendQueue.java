package dev.remora.internal.verbs.mlx5;

import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_SEND_WQE_BB;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_SND_DBR;

import dev.remora.internal.verbs.raw.Mlx5WqeCtrlSeg;
import dev.remora.internal.verbs.raw.Mlx5dvQp;
import java.lang.foreign.MemorySegment;

/**
 * The ring of an mlx5 send queue: which of its blocks are in use, and for which request.
 *
 * <p>A request takes whole blocks, and may go on from the last to the first. Those from {@code
 * tail} to {@code head} are taken, and the next request is written from {@code head} on.
 */
final class Mlx5SendQueue {
  /** The NIC counts blocks in 16 bits, and must be able to tell a full ring from an empty one. */
  static final int MAX_BLOCKS = 1 << 15;

  private static final int COUNTER_MASK = 0xffff;

  private final MemorySegment memory;
  private final long start;
  private final int blocks;
  private final Mlx5Doorbell doorbell;

  /** By a request's first block: its id, and the count of blocks at its end. */
  private final long[] ids;

  private final int[] ends;
  private int head;
  private int tail;

  /** Takes a {@code mlx5dv_qp}. */
  Mlx5SendQueue(MemorySegment qp) {
    start = Mlx5dvQp.SQ_BUF.get(qp);
    blocks = Mlx5dvQp.SQ_WQE_CNT.get(qp);
    memory = MemorySegment.ofAddress(start).reinterpret((long) blocks * MLX5_SEND_WQE_BB);
    doorbell =
        new Mlx5Doorbell(Mlx5dvQp.DBREC.get(qp), Mlx5dvQp.BF_REG.get(qp), Mlx5dvQp.BF_SIZE.get(qp));
    ids = new long[blocks];
    ends = new int[blocks];
  }

  int freeBlocks() {
    return blocks - (head - tail);
  }

  /** The number by which the NIC will know the next request. */
  int counter() {
    return head & COUNTER_MASK;
  }

  /** The address of a byte of the next request. */
  long address(long position) {
    return start + offset(position);
  }

  /** Copies into the next request. Throws as {@link MemorySegment#copy} does. */
  void copy(MemorySegment source, long sourceOffset, long position, long length) {
    long offset = offset(position);
    long beforeEnd = Math.min(length, memory.byteSize() - offset);
    MemorySegment.copy(source, sourceOffset, memory, offset, beforeEnd);
    if (beforeEnd < length) {
      MemorySegment.copy(source, sourceOffset + beforeEnd, memory, 0, length - beforeEnd);
    }
  }

  /** Ends the next request. */
  void take(long id, int blockCount) {
    int first = head & (blocks - 1);
    head += blockCount;
    ids[first] = id;
    ends[first] = head;
  }

  /** Hands all requests to the NIC. The doorbell is the start of the last. */
  void ringDoorbell(long last) {
    doorbell.note(MLX5_SND_DBR, counter());
    doorbell.ring(Mlx5WqeCtrlSeg.OPMOD_IDX_OPCODE.get(last), Mlx5WqeCtrlSeg.QPN_DS.get(last));
  }

  /** Frees the request that a completion names, and all before it. Returns its id. */
  long retire(int counter) {
    int first = counter & (blocks - 1);
    tail = ends[first];
    return ids[first];
  }

  private long offset(long position) {
    return ((long) head * MLX5_SEND_WQE_BB + position) & ((long) blocks * MLX5_SEND_WQE_BB - 1);
  }
}
