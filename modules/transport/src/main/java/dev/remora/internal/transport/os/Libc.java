package dev.remora.internal.transport.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/**
 * The C library's calls for descriptors and for facts about the system. For 64-bit Linux only. Each
 * new descriptor is closed on exec.
 */
public final class Libc {
  public static final int O_WRONLY = 1;
  public static final int O_RDWR = 2;
  public static final int O_NONBLOCK = 1 << 11;
  public static final int O_PATH = 1 << 21;
  static final int O_CLOEXEC = 1 << 19;

  private static final int F_SETFL = 4;
  private static final int RLIMIT_MEMLOCK = 8;
  private static final long SYS_PIDFD_OPEN = 434;
  private static final int SC_PAGESIZE = 30;
  private static final int SC_PHYS_PAGES = 85;

  private static final LibcCall OPEN = LibcCall.variadic("open", 2, JAVA_INT, ADDRESS, JAVA_INT);
  private static final LibcCall CLOSE = LibcCall.of("close", JAVA_INT, JAVA_INT);
  private static final LibcCall FCNTL =
      LibcCall.variadic("fcntl", 2, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
  private static final LibcCall PIPE2 = LibcCall.of("pipe2", JAVA_INT, ADDRESS, JAVA_INT);
  private static final LibcCall EVENTFD = LibcCall.of("eventfd", JAVA_INT, JAVA_INT, JAVA_INT);
  private static final LibcCall PIDFD_OPEN =
      new LibcCall(
          "pidfd_open",
          LibcCall.variadic("syscall", 1, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG).handle());
  private static final LibcCall SYSCONF = LibcCall.of("sysconf", JAVA_LONG, JAVA_INT);
  private static final LibcCall GETEUID = LibcCall.of("geteuid", JAVA_INT);
  private static final LibcCall GETRLIMIT = LibcCall.of("getrlimit", JAVA_INT, JAVA_INT, ADDRESS);

  private static final FunctionDescriptor IO =
      FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
  private static final MethodHandle READ = Downcalls.libc("read", IO);
  private static final MethodHandle WRITE = Downcalls.libc("write", IO);

  private Libc() {}

  public static int open(Path path, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return (int) OPEN.run(arena.allocateFrom(path.toString()), flags | O_CLOEXEC);
    }
  }

  public static void close(int fd) {
    CLOSE.succeeds(fd);
  }

  /** Sets {@code O_NONBLOCK}, and clears the descriptor's other status flags. */
  public static void setNonBlocking(int fd) throws IOException {
    FCNTL.run(fd, F_SETFL, O_NONBLOCK);
  }

  /** The reading and the writing end of a new pipe. Neither blocks. */
  public static int[] pipe() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ends = arena.allocate(JAVA_INT, 2);
      PIPE2.run(ends, O_CLOEXEC | O_NONBLOCK);
      return ends.toArray(JAVA_INT);
    }
  }

  /** A descriptor that becomes readable once a number other than zero is written to it. */
  public static int eventfd() throws IOException {
    return (int) EVENTFD.run(0, O_CLOEXEC);
  }

  /** A descriptor that becomes readable when the process exits. Needs Linux 5.3. */
  public static int pidfdOpen(int pid) throws IOException {
    return (int) PIDFD_OPEN.run(SYS_PIDFD_OPEN, (long) pid, 0L);
  }

  /** Returns the number of bytes, or -1. Allocates nothing. */
  public static long read(int fd, MemorySegment into) {
    try {
      return (long) READ.invokeExact(fd, into, into.byteSize());
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  /** Returns the number of bytes, or -1. Allocates nothing. */
  public static long write(int fd, MemorySegment from) {
    try {
      return (long) WRITE.invokeExact(fd, from, from.byteSize());
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  /** Writes 8 bytes to a pipe or an eventfd, and ignores a failure. */
  public static void writeLong(int fd, long value) {
    try (Arena arena = Arena.ofConfined()) {
      write(fd, arena.allocateFrom(JAVA_LONG, value));
    }
  }

  public static long pageBytes() {
    return query(SYSCONF, SC_PAGESIZE);
  }

  public static long physicalBytes() {
    return query(SYSCONF, SC_PHYS_PAGES) * pageBytes();
  }

  public static int userId() {
    return (int) query(GETEUID);
  }

  /** The soft limit on locked memory ({@code ulimit -l}) in bytes, or -1 if there is none. */
  public static long lockedMemoryLimit() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment softAndHard = arena.allocate(JAVA_LONG, 2);
      return GETRLIMIT.succeeds(RLIMIT_MEMLOCK, softAndHard) ? softAndHard.get(JAVA_LONG, 0) : -1;
    }
  }

  /** Copies the C string at this address. */
  public static String string(long address) {
    return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
  }

  /** For a call that fails only if its arguments are wrong. */
  private static long query(LibcCall call, Object... arguments) {
    try {
      return call.run(arguments);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
