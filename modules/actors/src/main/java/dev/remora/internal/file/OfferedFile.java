package dev.remora.internal.file;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/**
 * A file as it was when it was offered. It is opened for each piece, so an offer holds no file
 * descriptor. Its methods block.
 */
record OfferedFile(Path path, BasicFileAttributes offered) {
  static OfferedFile of(Path given) {
    try {
      Path path = given.toRealPath();
      var attributes = Files.readAttributes(path, BasicFileAttributes.class);
      if (!attributes.isRegularFile()) {
        throw new IOException("it is not a regular file; use a stream for a pipe or a device");
      }
      try (FileChannel channel = FileChannel.open(path)) {
        // The files of /proc say that they are empty.
        if (channel.read(ByteBuffer.allocate(1), attributes.size()) > 0) {
          throw new IOException("it has more bytes than its size says; use a stream for it");
        }
      }
      return new OfferedFile(path, attributes);
    } catch (IOException e) {
      throw new TransportException(Fault.INVALID, "cannot offer " + given + ": " + e, e);
    }
  }

  /** Fills the piece, or throws if the bytes may not be those that were offered. */
  void read(long offset, MemorySegment piece) {
    try (FileChannel channel = FileChannel.open(path)) {
      ByteBuffer rest = piece.asByteBuffer();
      while (rest.hasRemaining()) {
        if (channel.read(rest, offset + rest.position()) < 0) {
          throw changed();
        }
      }
      var now = Files.readAttributes(path, BasicFileAttributes.class);
      if (now.size() != offered.size()
          || !now.lastModifiedTime().equals(offered.lastModifiedTime())
          || !Objects.equals(now.fileKey(), offered.fileKey())) {
        throw changed();
      }
    } catch (NoSuchFileException _) {
      throw changed();
    } catch (IOException e) {
      throw new TransportException(Fault.INVALID, "its node cannot read the file: " + e, e);
    }
  }

  private static TransportException changed() {
    return new TransportException(
        Fault.STALE_HANDLE,
        "the file has been changed, replaced or removed since it was offered; offer it again");
  }
}
