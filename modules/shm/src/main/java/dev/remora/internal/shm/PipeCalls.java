package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Errno;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The C calls of a wake-up, which allocate nothing. Each returns -1 if it fails. */
final class PipeCalls {
  private static final FunctionDescriptor IO =
      FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
  private static final MethodHandle READ = Downcalls.libc("read", IO);
  private static final MethodHandle WRITE = Downcalls.libc("write", IO);
  private static final MethodHandle EPOLL_WAIT =
      Downcalls.libc(
          "epoll_wait",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT),
          Errno.CAPTURE);

  private PipeCalls() {}

  static long read(int fd, MemorySegment into) {
    try {
      return (long) READ.invokeExact(fd, into, into.byteSize());
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  static long write(int fd, MemorySegment from) {
    try {
      return (long) WRITE.invokeExact(fd, from, from.byteSize());
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  /** Waits for one event; without a time limit if that is -1. */
  static int await(int epoll, EpollEvent event, int millis, MemorySegment errno) {
    try {
      return (int) EPOLL_WAIT.invokeExact(errno, epoll, event.memory(), 1, millis);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
