package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteOrder;

/**
 * The {@code ibv_wr_*} functions of one queue pair. {@link #start} takes a lock, which the same
 * thread must give up with {@link #complete}. Only that call reports an error.
 */
public final class WrCalls {
  private static final MethodHandle START = handle(FunctionDescriptor.ofVoid(JAVA_LONG));
  private static final MethodHandle COMPLETE = handle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
  private static final MethodHandle RDMA =
      handle(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_LONG));
  private static final MethodHandle SEND_IMM =
      handle(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT));
  private static final MethodHandle SET_SGE =
      handle(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT));
  private static final MethodHandle SET_UD_ADDR =
      handle(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT));

  private final long qp;
  private final MemorySegment start;
  private final MemorySegment complete;
  private final MemorySegment read;
  private final MemorySegment write;
  private final MemorySegment sendImmediate;
  private final MemorySegment setRange;
  private final MemorySegment setAddress;

  /** Takes the address of an {@link IbvQpEx}. */
  public WrCalls(long qp) {
    this.qp = qp;
    start = function(qp, "wr_start");
    complete = function(qp, "wr_complete");
    read = function(qp, "wr_rdma_read");
    write = function(qp, "wr_rdma_write");
    sendImmediate = function(qp, "wr_send_imm");
    setRange = function(qp, "wr_set_sge");
    setAddress = function(qp, "wr_set_ud_addr");
  }

  /** Sets what the next request is built with. */
  public void label(long id, int flags) {
    IbvQpEx.WR_ID.set(qp, id);
    IbvQpEx.WR_FLAGS.set(qp, flags);
  }

  public void start() {
    try {
      START.invokeExact(start, qp);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public int complete() {
    try {
      return (int) COMPLETE.invokeExact(complete, qp);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public void rdma(boolean isRead, int rkey, long remoteAddress) {
    try {
      MemorySegment function = isRead ? read : write;
      RDMA.invokeExact(function, qp, rkey, remoteAddress);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Takes the immediate in the host's byte order. */
  public void send(int immediate) {
    try {
      int bigEndian =
          ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN)
              ? immediate
              : Integer.reverseBytes(immediate);
      SEND_IMM.invokeExact(sendImmediate, qp, bigEndian);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public void setRange(int lkey, long address, int length) {
    try {
      SET_SGE.invokeExact(setRange, qp, lkey, address, length);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public void setAddress(long ah, int queuePair, int qkey) {
    try {
      SET_UD_ADDR.invokeExact(setAddress, qp, ah, queuePair, qkey);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static MemorySegment function(long qp, String name) {
    return MemorySegment.ofAddress(IbvQpEx.TYPE.u64(name).get(IbvQpEx.TYPE.at(qp)));
  }

  private static MethodHandle handle(FunctionDescriptor type) {
    return Linker.nativeLinker().downcallHandle(type);
  }
}
