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
 * The verbs for queues. One that makes an object returns zero and sets {@code errno} on failure,
 * and {@link #getCqEvent} returns -1; the others return the error itself.
 */
public final class QueueVerbs {
  private static final MethodHandle CREATE_COMP_CHANNEL =
      Libibverbs.link(
          "ibv_create_comp_channel", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG), CAPTURE);
  private static final MethodHandle DESTROY_COMP_CHANNEL =
      Libibverbs.link("ibv_destroy_comp_channel", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
  private static final MethodHandle CREATE_CQ =
      Libibverbs.link(
          "ibv_create_cq",
          FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT),
          CAPTURE);
  private static final MethodHandle DESTROY_CQ =
      Libibverbs.link("ibv_destroy_cq", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
  private static final MethodHandle GET_CQ_EVENT =
      Libibverbs.link(
          "ibv_get_cq_event", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle ACK_CQ_EVENTS =
      Libibverbs.link("ibv_ack_cq_events", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT));
  private static final MethodHandle WC_STATUS_TEXT =
      Libibverbs.link("ibv_wc_status_str", FunctionDescriptor.of(JAVA_LONG, JAVA_INT));
  private static final MethodHandle CREATE_QP =
      Libibverbs.link(
          "ibv_create_qp", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS), CAPTURE);
  private static final MethodHandle MODIFY_QP =
      Libibverbs.link(
          "ibv_modify_qp", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_INT));
  private static final MethodHandle QUERY_QP =
      Libibverbs.link(
          "ibv_query_qp", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_INT, ADDRESS));
  private static final MethodHandle DESTROY_QP =
      Libibverbs.link("ibv_destroy_qp", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));

  private QueueVerbs() {}

  public static long createCompChannel(MemorySegment errno, long context) {
    try {
      return (long) CREATE_COMP_CHANNEL.invokeExact(errno, context);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int destroyCompChannel(long channel) {
    try {
      return (int) DESTROY_COMP_CHANNEL.invokeExact(channel);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long createCq(
      MemorySegment errno, long context, int entries, long userData, long channel, int vector) {
    try {
      return (long) CREATE_CQ.invokeExact(errno, context, entries, userData, channel, vector);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int destroyCq(long cq) {
    try {
      return (int) DESTROY_CQ.invokeExact(cq);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int getCqEvent(long channel, long cqOut, long userDataOut) {
    try {
      return (int) GET_CQ_EVENT.invokeExact(channel, cqOut, userDataOut);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static void ackCqEvents(long cq, int count) {
    try {
      ACK_CQ_EVENTS.invokeExact(cq, count);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long wcStatusText(int status) {
    try {
      return (long) WC_STATUS_TEXT.invokeExact(status);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long createQp(MemorySegment errno, long pd, MemorySegment initAttr) {
    try {
      return (long) CREATE_QP.invokeExact(errno, pd, initAttr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int modifyQp(long qp, MemorySegment attr, int mask) {
    try {
      return (int) MODIFY_QP.invokeExact(qp, attr, mask);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int queryQp(long qp, MemorySegment attr, int mask, MemorySegment initAttr) {
    try {
      return (int) QUERY_QP.invokeExact(qp, attr, mask, initAttr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int destroyQp(long qp) {
    try {
      return (int) DESTROY_QP.invokeExact(qp);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
