package dev.remora.internal.verbs.mlx5;

import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_FENCE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_INLINE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_SIGNALED;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_ATOMIC_CMP_AND_SWP;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_WRITE;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_INLINE_SEG;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_OPCODE_ATOMIC_CS;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_OPCODE_ATOMIC_FA;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_OPCODE_RDMA_READ;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_OPCODE_RDMA_WRITE;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_SEND_WQE_BB;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_WQE_CTRL_CQ_UPDATE;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_WQE_CTRL_FENCE;

import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.raw.Mlx5WqeAtomicSeg;
import dev.remora.internal.verbs.raw.Mlx5WqeCtrlSeg;
import dev.remora.internal.verbs.raw.Mlx5WqeDataSeg;
import dev.remora.internal.verbs.raw.Mlx5WqeInlDataSeg;
import dev.remora.internal.verbs.raw.Mlx5WqeRaddrSeg;
import dev.remora.internal.verbs.rc.RequestWriter;
import java.lang.foreign.MemorySegment;

/**
 * Writes requests straight into an mlx5 send queue, in the NIC's format.
 *
 * <p>A request is a row of segments: control, the remote end, an atomic's operands, and then
 * scatter entries or inline bytes. The first four lie in one block.
 */
public final class Mlx5Requests implements RequestWriter {
  private static final int SEGMENT = (int) Mlx5WqeDataSeg.TYPE.size();
  private static final int INLINE_HEADER = (int) Mlx5WqeInlDataSeg.TYPE.size();
  private static final int REMOTE_AT = (int) Mlx5WqeCtrlSeg.TYPE.size();
  private static final int AFTER_REMOTE = REMOTE_AT + (int) Mlx5WqeRaddrSeg.TYPE.size();
  private static final int AFTER_OPERANDS = AFTER_REMOTE + (int) Mlx5WqeAtomicSeg.TYPE.size();

  /** The count of a request's segments has six bits. */
  private static final int MAX_INLINE_BYTES = 63 * SEGMENT - AFTER_REMOTE - INLINE_HEADER;

  private final Mlx5SendQueue queue;
  private final int queuePair;
  private final int inlineBytes;
  private final int mostBlocks;
  private int size;
  private long last;

  /** Of the request that has been started: the NIC's opcode, and its bytes so far. */
  private int code;

  private int written;

  Mlx5Requests(Mlx5SendQueue queue, QueuePair queuePair) {
    this.queue = queue;
    this.queuePair = queuePair.number();
    inlineBytes = Math.min(queuePair.shape().inlineBytes(), MAX_INLINE_BYTES);
    mostBlocks = mostBlocks(queuePair.shape());
  }

  /** What the largest request takes. An atomic fits in one block. */
  static int mostBlocks(QueuePair.Shape shape) {
    int data = Math.max(shape.ranges() * SEGMENT, INLINE_HEADER + shape.inlineBytes());
    return Math.ceilDiv(AFTER_REMOTE + data, MLX5_SEND_WQE_BB);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean hasRoom() {
    return queue.freeBlocks() >= mostBlocks;
  }

  @Override
  public boolean fitsInline(long length) {
    return length <= inlineBytes;
  }

  @Override
  public void start(int opcode) {
    if (!hasRoom()) {
      throw new IllegalStateException("the send queue is full; ask hasRoom before each post");
    }
    switch (opcode) {
      case IBV_WR_RDMA_WRITE -> start(MLX5_OPCODE_RDMA_WRITE, AFTER_REMOTE);
      case IBV_WR_RDMA_READ -> start(MLX5_OPCODE_RDMA_READ, AFTER_REMOTE);
      case IBV_WR_ATOMIC_CMP_AND_SWP -> start(MLX5_OPCODE_ATOMIC_CS, AFTER_OPERANDS);
      case IBV_WR_ATOMIC_FETCH_AND_ADD -> start(MLX5_OPCODE_ATOMIC_FA, AFTER_OPERANDS);
      default -> throw new IllegalArgumentException("links post no opcode " + opcode);
    }
  }

  private void start(int nicOpcode, int dataAt) {
    code = nicOpcode;
    written = dataAt;
  }

  @Override
  public void addRange(long address, long length, int lkey) {
    // The NIC would take an entry of zero bytes for one of 2 GiB.
    if (length > 0) {
      long entry = queue.address(written);
      Mlx5WqeDataSeg.BYTE_COUNT.set(entry, (int) length);
      Mlx5WqeDataSeg.LKEY.set(entry, lkey);
      Mlx5WqeDataSeg.ADDR.set(entry, address);
      written += SEGMENT;
    }
  }

  @Override
  public boolean tryCopy(MemorySegment source, long offset, long at, long length) {
    try {
      queue.copy(source, offset, written + INLINE_HEADER + at, length);
      MemoryFaults.throwPending();
      return true;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return false;
    }
  }

  @Override
  public void addCopied(long length) {
    Mlx5WqeInlDataSeg.BYTE_COUNT.set(queue.address(written), (int) (MLX5_INLINE_SEG | length));
    written += INLINE_HEADER + (int) length;
  }

  @Override
  public long add(long id, int opcode, int flags) {
    last = queue.address(0);
    Mlx5WqeCtrlSeg.OPMOD_IDX_OPCODE.set(last, (queue.counter() << Byte.SIZE) | code);
    Mlx5WqeCtrlSeg.QPN_DS.set(last, (queuePair << Byte.SIZE) | Math.ceilDiv(written, SEGMENT));
    Mlx5WqeCtrlSeg.SIGNATURE.set(last, 0);
    Mlx5WqeCtrlSeg.DCI_STREAM_CHANNEL_ID.set(last, 0);
    Mlx5WqeCtrlSeg.FM_CE_SE.set(
        last,
        ((flags & IBV_SEND_FENCE) == 0 ? 0 : MLX5_WQE_CTRL_FENCE)
            | ((flags & IBV_SEND_SIGNALED) == 0 ? 0 : MLX5_WQE_CTRL_CQ_UPDATE));
    Mlx5WqeCtrlSeg.IMM.set(last, 0);
    queue.take(id, Math.ceilDiv(written, MLX5_SEND_WQE_BB));
    size++;
    return last;
  }

  @Override
  public long addWithRange(long id, int opcode, int flags, long address, long length, int lkey) {
    if ((flags & IBV_SEND_INLINE) == 0) {
      addRange(address, length, lkey);
    } else {
      addCopied(length);
    }
    return add(id, opcode, flags);
  }

  @Override
  public void setRemote(long request, long address, int rkey) {
    Mlx5WqeRaddrSeg.RADDR.set(request + REMOTE_AT, address);
    Mlx5WqeRaddrSeg.RKEY.set(request + REMOTE_AT, rkey);
    Mlx5WqeRaddrSeg.RESERVED.set(request + REMOTE_AT, 0);
  }

  @Override
  public void setAtomic(long request, long address, int rkey, long operand, long update) {
    boolean swaps = code == MLX5_OPCODE_ATOMIC_CS;
    setRemote(request, address, rkey);
    Mlx5WqeAtomicSeg.SWAP_ADD.set(request + AFTER_REMOTE, swaps ? update : operand);
    Mlx5WqeAtomicSeg.COMPARE.set(request + AFTER_REMOTE, swaps ? operand : 0);
  }

  @Override
  public int ringDoorbell() {
    Mlx5WqeCtrlSeg.FM_CE_SE.set(last, Mlx5WqeCtrlSeg.FM_CE_SE.get(last) | MLX5_WQE_CTRL_CQ_UPDATE);
    queue.ringDoorbell(last);
    size = 0;
    return 0;
  }
}
