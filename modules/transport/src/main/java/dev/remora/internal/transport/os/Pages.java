package dev.remora.internal.transport.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Advice to Linux about the pages of native memory. Elsewhere, all of it is refused. */
public final class Pages {
  /** The size of a transparent huge page: 2 MiB with pages of 4 KiB, and 512 MiB with 64 KiB. */
  public static final long HUGE_BYTES = readHugeBytes();

  /** A multiple of every base page size. */
  public static final long BASE_BYTES = 64 << 10;

  private static final int MADV_HUGEPAGE = 14;
  private static final int MADV_POPULATE_READ = 22;
  private static final int MADV_POPULATE_WRITE = 23;
  private static final int MADV_COLLAPSE = 25;
  private static final int ENOSYS = 38;

  /** Linked on first use, so that reading a size needs no native access. */
  private static final class Linked {
    static final @Nullable MethodHandle MADVISE = link();
  }

  private Pages() {}

  /**
   * Gives the memory its pages now, if the kernel knows how. It must start at a page. False if
   * there are none.
   *
   * <p>Where the memory covers a whole huge page, it gets one if the kernel has one. Another
   * process maps a huge page at once, whereas mapping small pages takes about as long as copying
   * them.
   */
  public static boolean populate(MemorySegment memory) {
    long at = -memory.address() & (HUGE_BYTES - 1);
    while (at + HUGE_BYTES <= memory.byteSize() && tryCollapse(memory.asSlice(at, HUGE_BYTES))) {
      at += HUGE_BYTES;
    }
    int errno = advise(memory, MADV_POPULATE_WRITE);
    return errno != Errno.ENOMEM && errno != Errno.EFAULT;
  }

  /** Maps pages that exist already, many at a time. It must start at a page. */
  public static void map(MemorySegment memory) {
    advise(memory, MADV_POPULATE_READ);
  }

  /**
   * Moves zeroed memory, which must start and end at a huge page, onto huge pages.
   *
   * @return why that was refused, or null
   */
  public static @Nullable String makeHuge(MemorySegment zeros) {
    advise(zeros, MADV_HUGEPAGE);
    // The kernel collapses only a range that has a page.
    for (long at = 0; at < zeros.byteSize(); at += HUGE_BYTES) {
      zeros.set(JAVA_BYTE, at, (byte) 0);
    }
    int errno = advise(zeros, MADV_COLLAPSE);
    if (errno == 0) {
      return null;
    }
    return Linked.MADVISE == null
        ? "that needs Linux and native access"
        : "madvise(MADV_COLLAPSE) failed: "
            + Errno.describe(errno)
            + "; it needs Linux 6.1 with transparent huge pages, and free ones";
  }

  /** The kernel collapses only a range that has a page. */
  private static boolean tryCollapse(MemorySegment hugePage) {
    return advise(hugePage.asSlice(0, 1), MADV_POPULATE_WRITE) == 0
        && advise(hugePage, MADV_COLLAPSE) == 0;
  }

  private static int advise(MemorySegment memory, int advice) {
    MethodHandle madvise = Linked.MADVISE;
    if (madvise == null) {
      return ENOSYS;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = Errno.newState(arena);
      return (int) madvise.invokeExact(state, memory, memory.byteSize(), advice) == 0
          ? 0
          : Errno.of(state);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static long readHugeBytes() {
    try {
      return Long.parseLong(
          Files.readString(Path.of("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")).strip());
    } catch (IOException | NumberFormatException noHugePages) {
      return 2L << 20;
    }
  }

  private static @Nullable MethodHandle link() {
    try {
      return "Linux".equals(System.getProperty("os.name"))
          ? Downcalls.libc(
              "madvise",
              FunctionDescriptor.of(JAVA_INT, ValueLayout.ADDRESS, JAVA_LONG, JAVA_INT),
              Errno.CAPTURE)
          : null;
    } catch (RuntimeException | LinkageError noNativeAccess) {
      return null;
    }
  }
}
