package dev.remora.internal.shm.control;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.LibcCall;
import dev.remora.internal.transport.os.Pages;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Shared, writable mappings of files. They have no arena: an access after the unmap crashes. */
public final class Mappings {
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED = 1;
  private static final int MAP_FIXED = 0x10;
  private static final int MADV_REMOVE = 9;

  private static final LibcCall MMAP =
      LibcCall.of("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
  private static final LibcCall MUNMAP = LibcCall.of("munmap", JAVA_INT, ADDRESS, JAVA_LONG);
  private static final LibcCall MADVISE =
      LibcCall.of("madvise", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);

  private Mappings() {}

  /** Maps at {@code hint} if that is free and not zero, else wherever the kernel likes. */
  static MemorySegment map(long hint, int fd, long offset, long size) throws IOException {
    long address = MMAP.run(hint, size, PROT_READ_WRITE, MAP_SHARED, fd, offset);
    return MemorySegment.ofAddress(address).reinterpret(size);
  }

  /** The kernel uses huge pages only if a slab is aligned so in its file and in each mapping. */
  public static long slabAlignment(long size) {
    return Math.min(size, Pages.HUGE_BYTES);
  }

  /** Maps at a multiple of {@link #slabAlignment}. */
  static MemorySegment mapAligned(int fd, long offset, long size) throws IOException {
    long alignment = slabAlignment(size);
    MemorySegment room = map(0, fd, offset, size + alignment);
    long before = -room.address() & (alignment - 1);
    try {
      MMAP.run(room.address() + before, size, PROT_READ_WRITE, MAP_SHARED | MAP_FIXED, fd, offset);
    } catch (IOException e) {
      unmap(room);
      throw e;
    }
    if (before > 0) {
      unmap(room.asSlice(0, before));
    }
    unmap(room.asSlice(before + size));
    return room.asSlice(before, size);
  }

  public static void unmap(MemorySegment mapping) {
    MUNMAP.succeeds(mapping, mapping.byteSize());
  }

  /** Frees whole pages of a mapping's file, which then read as zeros; false if that is refused. */
  public static boolean punchHole(MemorySegment pages) {
    return MADVISE.succeeds(pages, pages.byteSize(), MADV_REMOVE);
  }
}
