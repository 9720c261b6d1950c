package dev.remora.internal.shm;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.UUID;

/** An open memfd, our own or a peer's. Its mappings outlive it. */
final class MemFile implements AutoCloseable {
  /** A device's two files, and a connection's. A nonce in the name proves whose they are. */
  enum Kind {
    CONTROL,
    DATA,
    RING;

    String fileName(UUID nonce) {
      return "remora-" + name().toLowerCase(Locale.ROOT) + "-" + nonce;
    }
  }

  private int fd;

  private MemFile(int fd) {
    this.fd = fd;
  }

  static MemFile create(Kind kind, UUID nonce) throws IOException {
    return new MemFile(Libc.memfdCreate(kind.fileName(nonce)));
  }

  static MemFile openOf(int pid, int fd, Kind kind, UUID nonce) throws IOException {
    return new MemFile(Descriptors.open(pid, fd, linkText(kind, nonce), Libc.O_RDWR));
  }

  /** Throws unless the process that has this pid here holds that file. */
  static void verify(int pid, int fd, Kind kind, UUID nonce) throws IOException {
    Descriptors.verify(pid, fd, linkText(kind, nonce));
  }

  private static String linkText(Kind kind, UUID nonce) {
    return "/memfd:" + kind.fileName(nonce);
  }

  int fd() {
    return fd;
  }

  void growTo(long size) throws IOException {
    Libc.ftruncate(fd, size);
  }

  MemorySegment map(long offset, long size) throws IOException {
    return Libc.mmap(0, fd, offset, size);
  }

  MemorySegment mapSlab(long offset, long size) throws IOException {
    return Libc.mmapAligned(fd, offset, size);
  }

  @Override
  public void close() {
    if (fd >= 0) {
      Libc.close(fd);
      fd = -1;
    }
  }
}
