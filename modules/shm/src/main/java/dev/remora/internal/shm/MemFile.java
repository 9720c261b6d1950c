package dev.remora.internal.shm;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.UUID;

/** An open memfd, our own or a peer's. Its mappings outlive it. */
final class MemFile implements AutoCloseable {
  /** A device's two files. Their names carry its nonce, and so prove whose they are. */
  enum Kind {
    CONTROL,
    DATA;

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

  /** Opens what may turn out to be any file of an unrelated process, without disturbing it. */
  static MemFile openOf(int pid, int fd, Kind kind, UUID nonce) throws IOException {
    verify(pid, fd, kind, nonce);
    // O_PATH pins the file without opening it, so it cannot be swapped after the second look.
    try (var pinned = new MemFile(Libc.open(link(pid, fd), Libc.O_PATH))) {
      int self = (int) ProcessHandle.current().pid();
      verify(self, pinned.fd, kind, nonce);
      return new MemFile(Libc.open(link(self, pinned.fd), Libc.O_RDWR));
    }
  }

  /** Throws unless the process that has this pid here holds that file. */
  static void verify(int pid, int fd, Kind kind, UUID nonce) throws IOException {
    Path link = link(pid, fd);
    if (!Files.readSymbolicLink(link).toString().startsWith("/memfd:" + kind.fileName(nonce))) {
      throw new IOException(link + " is not the peer's file");
    }
  }

  private static Path link(int pid, int fd) {
    return Path.of("/proc/" + pid + "/fd/" + fd);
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

  @Override
  public void close() {
    if (fd >= 0) {
      Libc.close(fd);
      fd = -1;
    }
  }
}
