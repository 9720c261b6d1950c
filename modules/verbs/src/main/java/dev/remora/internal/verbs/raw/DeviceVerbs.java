package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static dev.remora.internal.transport.os.Errno.CAPTURE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The verbs for devices and memory. One that makes an object returns zero and sets {@code errno} on
 * failure, and {@link #closeDevice} returns -1 and sets it; the others return the error itself.
 */
public final class DeviceVerbs {
  private static final MethodHandle GET_DEVICE_LIST =
      Libibverbs.link("ibv_get_device_list", FunctionDescriptor.of(JAVA_LONG, ADDRESS), CAPTURE);
  private static final MethodHandle FREE_DEVICE_LIST =
      Libibverbs.link("ibv_free_device_list", FunctionDescriptor.ofVoid(JAVA_LONG));
  private static final MethodHandle GET_DEVICE_NAME =
      Libibverbs.link("ibv_get_device_name", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  private static final MethodHandle OPEN_DEVICE =
      Libibverbs.link("ibv_open_device", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG), CAPTURE);
  private static final MethodHandle CLOSE_DEVICE =
      Libibverbs.link("ibv_close_device", FunctionDescriptor.of(JAVA_INT, JAVA_LONG), CAPTURE);
  private static final MethodHandle QUERY_DEVICE =
      Libibverbs.link("ibv_query_device", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS));
  private static final MethodHandle QUERY_PORT =
      Libibverbs.link(
          "ibv_query_port", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_BYTE, ADDRESS));
  private static final MethodHandle QUERY_GID =
      Libibverbs.link(
          "_ibv_query_gid_ex",
          FunctionDescriptor.of(
              JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, JAVA_LONG));
  private static final MethodHandle PORT_STATE_TEXT =
      Libibverbs.link("ibv_port_state_str", FunctionDescriptor.of(JAVA_LONG, JAVA_INT));
  private static final MethodHandle ALLOC_PD =
      Libibverbs.link("ibv_alloc_pd", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG), CAPTURE);
  private static final MethodHandle DEALLOC_PD =
      Libibverbs.link("ibv_dealloc_pd", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
  private static final MethodHandle REG_MR =
      Libibverbs.link(
          "ibv_reg_mr_iova2",
          FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_INT),
          CAPTURE);
  private static final MethodHandle DEREG_MR =
      Libibverbs.link("ibv_dereg_mr", FunctionDescriptor.of(JAVA_INT, JAVA_LONG));

  private DeviceVerbs() {}

  public static long getDeviceList(MemorySegment errno, MemorySegment count) {
    try {
      return (long) GET_DEVICE_LIST.invokeExact(errno, count);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static void freeDeviceList(long list) {
    try {
      FREE_DEVICE_LIST.invokeExact(list);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long getDeviceName(long device) {
    try {
      return (long) GET_DEVICE_NAME.invokeExact(device);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long openDevice(MemorySegment errno, long device) {
    try {
      return (long) OPEN_DEVICE.invokeExact(errno, device);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int closeDevice(MemorySegment errno, long context) {
    try {
      return (int) CLOSE_DEVICE.invokeExact(errno, context);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int queryDevice(long context, MemorySegment attr) {
    try {
      return (int) QUERY_DEVICE.invokeExact(context, attr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int queryPort(long context, byte port, MemorySegment attr) {
    try {
      return (int) QUERY_PORT.invokeExact(context, port, attr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int queryGid(
      long context, int port, int index, MemorySegment entry, int flags, long entrySize) {
    try {
      return (int) QUERY_GID.invokeExact(context, port, index, entry, flags, entrySize);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long portStateText(int state) {
    try {
      return (long) PORT_STATE_TEXT.invokeExact(state);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long allocPd(MemorySegment errno, long context) {
    try {
      return (long) ALLOC_PD.invokeExact(errno, context);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int deallocPd(long pd) {
    try {
      return (int) DEALLOC_PD.invokeExact(pd);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static long regMr(
      MemorySegment errno, long pd, MemorySegment start, long length, long iova, int access) {
    try {
      return (long) REG_MR.invokeExact(errno, pd, start, length, iova, access);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int deregMr(long mr) {
    try {
      return (int) DEREG_MR.invokeExact(mr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
