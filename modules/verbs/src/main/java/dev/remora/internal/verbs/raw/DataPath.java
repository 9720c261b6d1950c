package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The verbs that are inline functions in C, called through the pointers of one device's provider.
 * {@link #pollCq} returns a count, negative on failure; the others return the error itself.
 */
public final class DataPath {
  private static final MethodHandle POST =
      Linker.nativeLinker()
          .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle POLL_CQ =
      Linker.nativeLinker()
          .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG));
  private static final MethodHandle REQ_NOTIFY_CQ =
      Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT));

  private final MemorySegment postSend;
  private final MemorySegment postRecv;
  private final MemorySegment pollCq;
  private final MemorySegment reqNotifyCq;

  public DataPath(long context) {
    MemorySegment ops = IbvContext.OPS.of(IbvContext.TYPE.at(context));
    postSend = MemorySegment.ofAddress(IbvContextOps.POST_SEND.get(ops));
    postRecv = MemorySegment.ofAddress(IbvContextOps.POST_RECV.get(ops));
    pollCq = MemorySegment.ofAddress(IbvContextOps.POLL_CQ.get(ops));
    reqNotifyCq = MemorySegment.ofAddress(IbvContextOps.REQ_NOTIFY_CQ.get(ops));
  }

  public int postSend(long qp, long first, long refusedOut) {
    try {
      return (int) POST.invokeExact(postSend, qp, first, refusedOut);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public int postRecv(long qp, long first, long refusedOut) {
    try {
      return (int) POST.invokeExact(postRecv, qp, first, refusedOut);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public int pollCq(long cq, int most, long completionsOut) {
    try {
      return (int) POLL_CQ.invokeExact(pollCq, cq, most, completionsOut);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public int reqNotifyCq(long cq, int solicitedOnly) {
    try {
      return (int) REQ_NOTIFY_CQ.invokeExact(reqNotifyCq, cq, solicitedOnly);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
