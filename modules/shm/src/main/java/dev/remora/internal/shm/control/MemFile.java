package dev.remora.internal.shm.control;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.transport.os.LibcCall;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.UUID;

/** An open memfd, our own or a peer's. Its mappings outlive it. */
public final class MemFile implements AutoCloseable {
  /** A device's two files, and a connection's. A nonce in the name proves whose they are. */
  public enum Kind {
    CONTROL,
    DATA,
    RING;

    public String fileName(UUID nonce) {
      return "remora-" + name().toLowerCase(Locale.ROOT) + "-" + nonce;
    }
  }

  private static final int MFD_CLOEXEC = 1;
  private static final LibcCall MEMFD_CREATE =
      LibcCall.of("memfd_create", JAVA_INT, ADDRESS, JAVA_INT);
  private static final LibcCall FTRUNCATE = LibcCall.of("ftruncate", JAVA_INT, JAVA_INT, JAVA_LONG);

  private int fd;

  private MemFile(int fd) {
    this.fd = fd;
  }

  public static MemFile create(Kind kind, UUID nonce) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return new MemFile(
          (int) MEMFD_CREATE.run(arena.allocateFrom(kind.fileName(nonce)), MFD_CLOEXEC));
    }
  }

  public static MemFile openOf(int pid, int fd, Kind kind, UUID nonce) throws IOException {
    return new MemFile(Descriptors.open(pid, fd, linkText(kind, nonce), Libc.O_RDWR));
  }

  /** Throws unless the process that has this pid here holds that file. */
  static void verify(int pid, int fd, Kind kind, UUID nonce) throws IOException {
    Descriptors.verify(pid, fd, linkText(kind, nonce));
  }

  private static String linkText(Kind kind, UUID nonce) {
    return "/memfd:" + kind.fileName(nonce);
  }

  public int fd() {
    return fd;
  }

  public void growTo(long size) throws IOException {
    FTRUNCATE.run(fd, size);
  }

  public MemorySegment map(long offset, long size) throws IOException {
    return Mappings.map(0, fd, offset, size);
  }

  public MemorySegment mapSlab(long offset, long size) throws IOException {
    return Mappings.mapAligned(fd, offset, size);
  }

  @Override
  public void close() {
    if (fd >= 0) {
      Libc.close(fd);
      fd = -1;
    }
  }
}
