package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static dev.remora.internal.transport.os.Errno.CAPTURE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The verbs that only datagrams need. {@link #createAh} returns zero and sets {@code errno} on
 * failure.
 */
public final class DatagramVerbs {
  private static final MethodHandle CREATE_AH =
      Libibverbs.link(
          "ibv_create_ah", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS), CAPTURE);
  private static final MethodHandle DESTROY_AH =
      Libibverbs.link("ibv_destroy_ah", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
  private static final MethodHandle QP_TO_QP_EX =
      Libibverbs.link("ibv_qp_to_qp_ex", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));

  private DatagramVerbs() {}

  public static long createAh(MemorySegment errno, long pd, MemorySegment attr) {
    try {
      return (long) CREATE_AH.invokeExact(errno, pd, attr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int destroyAh(long ah) {
    try {
      return (int) DESTROY_AH.invokeExact(ah);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Zero if the queue pair was made without {@code send_ops_flags}. */
  public static long qpToQpEx(long qp) {
    try {
      return (long) QP_TO_QP_EX.invokeExact(qp);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
