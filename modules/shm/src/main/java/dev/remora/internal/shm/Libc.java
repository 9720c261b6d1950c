package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Pages;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** The C calls that are off the data path. Loading this class fails if one of them is absent. */
final class Libc {
  static final int O_WRONLY = 1;
  static final int O_RDWR = 2;
  static final int O_NONBLOCK = 1 << 11;
  static final int O_PATH = 1 << 21;

  private static final int O_CLOEXEC = 1 << 19;
  private static final int MFD_CLOEXEC = 1;
  private static final int EPOLL_CTL_ADD = 1;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED = 1;
  private static final int MAP_FIXED = 0x10;
  private static final int MADV_REMOVE = 9;
  private static final long SYS_PIDFD_OPEN = 434;
  private static final int SC_PAGESIZE = 30;
  private static final int SC_PHYS_PAGES = 85;

  private static final Call MEMFD_CREATE = Call.of("memfd_create", JAVA_INT, ADDRESS, JAVA_INT);
  private static final Call FTRUNCATE = Call.of("ftruncate", JAVA_INT, JAVA_INT, JAVA_LONG);
  private static final Call CLOSE = Call.of("close", JAVA_INT, JAVA_INT);
  private static final Call MMAP =
      Call.of("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
  private static final Call MUNMAP = Call.of("munmap", JAVA_INT, ADDRESS, JAVA_LONG);
  private static final Call MADVISE = Call.of("madvise", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
  private static final Call SYSCONF = Call.of("sysconf", JAVA_LONG, JAVA_INT);
  private static final Call GETEUID = Call.of("geteuid", JAVA_INT);
  private static final Call PIPE2 = Call.of("pipe2", JAVA_INT, ADDRESS, JAVA_INT);
  private static final Call EPOLL_CREATE = Call.of("epoll_create1", JAVA_INT, JAVA_INT);
  private static final Call EPOLL_CTL =
      Call.of("epoll_ctl", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS);
  private static final Call OPEN =
      new Call(
          "open",
          Downcalls.libc(
              "open",
              FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT),
              Errno.CAPTURE,
              Linker.Option.firstVariadicArg(2)));

  private static final Call PIDFD_OPEN =
      new Call(
          "pidfd_open",
          Downcalls.libc(
              "syscall",
              FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Errno.CAPTURE,
              Linker.Option.firstVariadicArg(1)));

  private Libc() {}

  static int memfdCreate(String name) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return (int) MEMFD_CREATE.run(arena.allocateFrom(name), MFD_CLOEXEC);
    }
  }

  static int open(Path path, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return (int) OPEN.run(arena.allocateFrom(path.toString()), flags | O_CLOEXEC);
    }
  }

  /** The reading and the writing end of a new pipe. Neither blocks. */
  static int[] pipe() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ends = arena.allocate(JAVA_INT, 2);
      PIPE2.run(ends, O_CLOEXEC | O_NONBLOCK);
      return ends.toArray(JAVA_INT);
    }
  }

  /** A descriptor that becomes readable when the process exits. Needs Linux 5.3. */
  static int pidfdOpen(int pid) throws IOException {
    return (int) PIDFD_OPEN.run(SYS_PIDFD_OPEN, (long) pid, 0L);
  }

  static int epollCreate() throws IOException {
    return (int) EPOLL_CREATE.run(O_CLOEXEC);
  }

  static void epollAdd(int epoll, int fd, int events, long data) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      EpollEvent event = EpollEvent.allocate(arena);
      event.set(events, data);
      EPOLL_CTL.run(epoll, EPOLL_CTL_ADD, fd, event.memory());
    }
  }

  static void ftruncate(int fd, long size) throws IOException {
    FTRUNCATE.run(fd, size);
  }

  static void close(int fd) {
    CLOSE.succeeds(fd);
  }

  /** Maps at {@code hint} if that is free and not zero, else wherever the kernel likes. */
  static MemorySegment mmap(long hint, int fd, long offset, long size) throws IOException {
    long address = MMAP.run(hint, size, PROT_READ_WRITE, MAP_SHARED, fd, offset);
    return MemorySegment.ofAddress(address).reinterpret(size);
  }

  /**
   * A slab starts at a huge page, in its file and in each mapping, or the kernel uses none in it.
   */
  static long slabAlignment(long size) {
    return Math.min(size, Pages.HUGE_BYTES);
  }

  static MemorySegment mmapAligned(int fd, long offset, long size) throws IOException {
    long alignment = slabAlignment(size);
    MemorySegment room = mmap(0, fd, offset, size + alignment);
    long before = -room.address() & (alignment - 1);
    try {
      MMAP.run(room.address() + before, size, PROT_READ_WRITE, MAP_SHARED | MAP_FIXED, fd, offset);
    } catch (IOException e) {
      munmap(room);
      throw e;
    }
    if (before > 0) {
      munmap(room.asSlice(0, before));
    }
    munmap(room.asSlice(before + size));
    return room.asSlice(before, size);
  }

  static void munmap(MemorySegment mapping) {
    MUNMAP.succeeds(mapping, mapping.byteSize());
  }

  /** Frees whole pages of a shared mapping, which then read as zeros; false if that is refused. */
  static boolean punchHole(MemorySegment pages) {
    return MADVISE.succeeds(pages, pages.byteSize(), MADV_REMOVE);
  }

  static long pageBytes() throws IOException {
    return SYSCONF.run(SC_PAGESIZE);
  }

  static long physicalBytes() throws IOException {
    return SYSCONF.run(SC_PHYS_PAGES) * pageBytes();
  }

  static int userId() throws IOException {
    return (int) GETEUID.run();
  }

  /** A function that fails by returning -1 and setting errno. */
  private record Call(String name, MethodHandle handle) {
    static Call of(String name, MemoryLayout result, MemoryLayout... parameters) {
      return new Call(
          name, Downcalls.libc(name, FunctionDescriptor.of(result, parameters), Errno.CAPTURE));
    }

    long run(Object... arguments) throws IOException {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment state = Errno.newState(arena);
        long result = invoke(state, arguments);
        if (result == -1) {
          throw new IOException(name + " failed: " + Errno.describe(Errno.of(state)));
        }
        return result;
      }
    }

    boolean succeeds(Object... arguments) {
      try (Arena arena = Arena.ofConfined()) {
        return invoke(Errno.newState(arena), arguments) != -1;
      }
    }

    private long invoke(MemorySegment state, Object[] arguments) {
      Object[] all = new Object[arguments.length + 1];
      all[0] = state;
      System.arraycopy(arguments, 0, all, 1, arguments.length);
      try {
        return ((Number) handle.invokeWithArguments(all)).longValue();
      } catch (Throwable thrown) {
        throw Downcalls.unchecked(thrown);
      }
    }
  }
}
