package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.libc;
import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static dev.remora.internal.transport.os.Errno.CAPTURE;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The system calls that go with verbs. Each returns -1 on failure. Loads on Linux only. */
public final class Libc {
  private static final MethodHandle EPOLL_CREATE =
      libc("epoll_create1", FunctionDescriptor.of(JAVA_INT, JAVA_INT), CAPTURE);
  private static final MethodHandle EPOLL_CTL =
      libc("epoll_ctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
  private static final MethodHandle EPOLL_CTL_WITH_ERRNO =
      libc(
          "epoll_ctl",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG),
          CAPTURE);
  private static final MethodHandle EPOLL_WAIT =
      libc(
          "epoll_wait",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT),
          CAPTURE);
  private static final MethodHandle EVENTFD =
      libc("eventfd", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT), CAPTURE);
  private static final MethodHandle EVENTFD_WRITE =
      libc("eventfd_write", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG));
  private static final MethodHandle FCNTL =
      libc(
          "fcntl",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT),
          Linker.Option.firstVariadicArg(2),
          CAPTURE);
  private static final MethodHandle CLOSE =
      libc("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
  private static final MethodHandle GETRLIMIT =
      libc("getrlimit", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));

  private Libc() {}

  public static int epollCreate(MemorySegment errno, int flags) {
    try {
      return (int) EPOLL_CREATE.invokeExact(errno, flags);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int epollCtl(int epoll, int operation, int fd, long event) {
    try {
      return (int) EPOLL_CTL.invokeExact(epoll, operation, fd, event);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int epollCtl(MemorySegment errno, int epoll, int operation, int fd, long event) {
    try {
      return (int) EPOLL_CTL_WITH_ERRNO.invokeExact(errno, epoll, operation, fd, event);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int epollWait(
      MemorySegment errno, int epoll, MemorySegment events, int most, int timeoutMillis) {
    try {
      return (int) EPOLL_WAIT.invokeExact(errno, epoll, events, most, timeoutMillis);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int eventfd(MemorySegment errno, int count, int flags) {
    try {
      return (int) EVENTFD.invokeExact(errno, count, flags);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int eventfdWrite(int fd, long count) {
    try {
      return (int) EVENTFD_WRITE.invokeExact(fd, count);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int fcntl(MemorySegment errno, int fd, int command, int argument) {
    try {
      return (int) FCNTL.invokeExact(errno, fd, command, argument);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int close(int fd) {
    try {
      return (int) CLOSE.invokeExact(fd);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  public static int getrlimit(int resource, MemorySegment limit) {
    try {
      return (int) GETRLIMIT.invokeExact(resource, limit);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Copies the C string at this address. */
  public static String string(long address) {
    return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
  }
}
