package dev.remora.internal.transport.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** An epoll instance. Thread-safe until it is closed. */
public record Epoll(int fd) {
  private static final int CTL_ADD = 1;
  private static final int CTL_DEL = 2;
  private static final int CTL_MOD = 3;

  private static final LibcCall CREATE = LibcCall.of("epoll_create1", JAVA_INT, JAVA_INT);
  private static final LibcCall CONTROL =
      LibcCall.of("epoll_ctl", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS);
  private static final MethodHandle CONTROL_WITHOUT_ERRNO =
      Downcalls.libc(
          "epoll_ctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS));
  private static final MethodHandle WAIT =
      Downcalls.libc(
          "epoll_wait",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT),
          Errno.CAPTURE);

  public static Epoll create() throws IOException {
    return new Epoll((int) CREATE.run(Libc.O_CLOEXEC));
  }

  /** Watches a descriptor. Its errors and hang-ups are reported whatever {@code events} says. */
  public void add(int watched, int events, long data) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      CONTROL.run(fd, CTL_ADD, watched, EpollEvent.of(arena, events, data).memory());
    }
  }

  /** Changes a watch, or arms a one-shot watch again; false if that fails. Allocates nothing. */
  public boolean modify(int watched, EpollEvent event) {
    try {
      return (int) CONTROL_WITHOUT_ERRNO.invokeExact(fd, CTL_MOD, watched, event.memory()) == 0;
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public void remove(int watched) {
    CONTROL.succeeds(fd, CTL_DEL, watched, MemorySegment.NULL);
  }

  /**
   * Waits for events, without a time limit if {@code millis} is -1.
   *
   * @param errno scratch space from {@link Errno#newState}
   * @return how many of {@code events} have been filled in; zero after a timeout or a signal
   */
  public int await(EpollEvent events, int millis, MemorySegment errno) throws IOException {
    int count;
    try {
      count = (int) WAIT.invokeExact(errno, fd, events.memory(), events.count(), millis);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
    if (count < 0 && Errno.of(errno) != Errno.EINTR) {
      throw new IOException("epoll_wait failed: " + Errno.describe(Errno.of(errno)));
    }
    return Math.max(count, 0);
  }

  public void close() {
    Libc.close(fd);
  }
}
