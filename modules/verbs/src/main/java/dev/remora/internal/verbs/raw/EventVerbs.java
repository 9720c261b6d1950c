package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static dev.remora.internal.transport.os.Errno.CAPTURE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The verbs for async events. {@link #getAsyncEvent} returns -1 and sets {@code errno}. */
public final class EventVerbs {
  private static final MethodHandle GET_ASYNC_EVENT =
      Libibverbs.link(
          "ibv_get_async_event", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS), CAPTURE);
  private static final MethodHandle ACK_ASYNC_EVENT =
      Libibverbs.link("ibv_ack_async_event", FunctionDescriptor.ofVoid(ADDRESS));
  private static final MethodHandle EVENT_TYPE_TEXT =
      Libibverbs.link("ibv_event_type_str", FunctionDescriptor.of(JAVA_LONG, JAVA_INT));

  private EventVerbs() {}

  public static int getAsyncEvent(MemorySegment errno, long context, MemorySegment event) {
    try {
      return (int) GET_ASYNC_EVENT.invokeExact(errno, context, event);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static void ackAsyncEvent(MemorySegment event) {
    try {
      ACK_ASYNC_EVENT.invokeExact(event);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long eventTypeText(int type) {
    try {
      return (long) EVENT_TYPE_TEXT.invokeExact(type);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
