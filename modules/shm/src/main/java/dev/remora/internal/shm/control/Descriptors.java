package dev.remora.internal.shm.control;

import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Other processes' open files, as procfs shows them. Each is identified by a prefix of its symbolic
 * link's target.
 */
final class Descriptors {
  private static final int SELF = (int) ProcessHandle.current().pid();

  private Descriptors() {}

  /**
   * Opens the file only if its link matches. The pid may name an unrelated process, whose devices
   * or pipes must not be opened.
   */
  static int open(int pid, int fd, String linkText, int flags) throws IOException {
    verify(pid, fd, linkText);
    // O_PATH pins the file without opening it, so it cannot be swapped after the second check.
    int pinned = Libc.open(link(pid, fd), Libc.O_PATH);
    try {
      verify(SELF, pinned, linkText);
      return Libc.open(link(SELF, pinned), flags);
    } finally {
      Libc.close(pinned);
    }
  }

  static void verify(int pid, int fd, String linkText) throws IOException {
    Path link = link(pid, fd);
    if (!Files.readSymbolicLink(link).toString().startsWith(linkText)) {
      throw new IOException(link + " is not the peer's file");
    }
  }

  static long inodeOf(int ownFd) throws IOException {
    return (Long) Files.getAttribute(link(SELF, ownFd), "unix:ino");
  }

  private static Path link(int pid, int fd) {
    return Path.of("/proc/" + pid + "/fd/" + fd);
  }
}
