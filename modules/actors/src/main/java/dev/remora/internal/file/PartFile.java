package dev.remora.internal.file;

import dev.remora.internal.transport.os.FileAccess;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A hidden file beside a download's target, which takes the target's place once it is whole. */
final class PartFile implements AutoCloseable {
  private static final FileAttribute<?> PRIVATE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private final Path target;
  private final Path part;
  private final FileChannel channel;
  private final @Nullable PosixFileAttributes old;

  PartFile(Path given, long size) throws IOException {
    boolean replaces = Files.exists(given, LinkOption.NOFOLLOW_LINKS);
    if (replaces && !Files.isRegularFile(given)) {
      throw new IOException("it is not a regular file, or is a link to none");
    }
    // A link keeps pointing to the file.
    target = replaces ? given.toRealPath() : given.toAbsolutePath();
    part = target.resolveSibling(".remora-" + UUID.randomUUID());
    long room = part.resolveSibling(".").toFile().getUsableSpace();
    // Zero also means that the file system does not say.
    if (room > 0 && room < size) {
      throw new IOException(
          "the file has %d bytes, and the disk has room for %d".formatted(size, room));
    }
    var posix = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    old = replaces && posix != null ? posix.readAttributes() : null;
    var options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    channel =
        old == null ? FileChannel.open(part, options) : FileChannel.open(part, options, PRIVATE);
  }

  void append(MemorySegment piece) throws IOException {
    ByteBuffer rest = piece.asByteBuffer();
    while (rest.hasRemaining()) {
      channel.write(rest);
    }
  }

  /** Returns when the bytes are on the disk. */
  void force() throws IOException {
    channel.force(true);
  }

  void replaceTarget() throws IOException {
    channel.close();
    if (old != null) {
      FileAccess.copy(old, part);
    }
    Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      Files.deleteIfExists(part);
    }
  }
}
