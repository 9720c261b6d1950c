package dev.remora.internal.shm.control;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;

/**
 * How to find a device from another process. Only opening its control file proves that it can be
 * reached; the boot id, PID namespace and user serve to explain why it cannot.
 */
public record Identity(
    UUID nonce, int pid, int controlFd, UUID bootId, long pidNamespace, int userId) {
  public static final int BYTES = 5 * Long.BYTES + 3 * Integer.BYTES;

  private static final UUID UNKNOWN_BOOT = new UUID(0, 0);

  public static Identity ofThisProcess(UUID nonce, int controlFd) throws IOException {
    long pid = ProcessHandle.current().pid();
    // Pids from procfs and pids for system calls must name the same processes.
    if (!Files.readSymbolicLink(Path.of("/proc/self")).toString().equals(Long.toString(pid))) {
      throw new IOException("/proc belongs to another PID namespace; mount this namespace's own");
    }
    return new Identity(
        nonce, (int) pid, controlFd, readBootId(), readPidNamespace(), Libc.userId());
  }

  public static Identity read(ByteBuffer in) {
    return new Identity(
        Envelope.readUuid(in),
        in.getInt(),
        in.getInt(),
        Envelope.readUuid(in),
        in.getLong(),
        in.getInt());
  }

  public ByteBuffer write(ByteBuffer out) {
    Envelope.putUuid(out, nonce).putInt(pid).putInt(controlFd);
    return Envelope.putUuid(out, bootId).putLong(pidNamespace).putInt(userId);
  }

  /** Says why this device could not open the peer's files. */
  public TransportException cannotReach(Identity peer, IOException cause) {
    String seen =
        switch (cause) {
          case NoSuchFileException e -> e.getFile() + " does not exist";
          case AccessDeniedException e -> "access to " + e.getFile() + " is denied";
          default -> String.valueOf(cause.getMessage());
        };
    return new TransportException(
        Fault.UNREACHABLE,
        "shared memory cannot reach the peer: " + seen + likelyReason(peer, cause),
        cause);
  }

  private String likelyReason(Identity peer, IOException cause) {
    if (!peer.bootId.equals(bootId)) {
      return "; it is probably on another host, as its kernel has another boot id";
    } else if (peer.pidNamespace != pidNamespace) {
      return "; it is in another PID namespace, as containers are unless they share one";
    } else if (peer.userId != userId) {
      return "; it runs as another user (uid %s, and this process as uid %s)"
          .formatted(Integer.toUnsignedString(peer.userId), Integer.toUnsignedString(userId));
    } else if (cause instanceof AccessDeniedException) {
      return "; it is probably not dumpable, or has another group or more capabilities";
    }
    return cause instanceof NoSuchFileException ? "; it has probably stopped" : "";
  }

  private static UUID readBootId() {
    try {
      return UUID.fromString(Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip());
    } catch (IOException | IllegalArgumentException hidden) {
      return UNKNOWN_BOOT;
    }
  }

  private static long readPidNamespace() {
    try {
      return (Long) Files.getAttribute(Path.of("/proc/self/ns/pid"), "unix:ino");
    } catch (IOException kernelHasNone) {
      return 0;
    }
  }
}
