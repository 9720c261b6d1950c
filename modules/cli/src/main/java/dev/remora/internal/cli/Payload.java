package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.Consumer;

/**
 * Bytes to send, whose number is known before there is memory for them.
 *
 * @param loader fills a segment of exactly that size
 */
record Payload(String name, long size, Consumer<MemorySegment> loader) {
  /** Input of unknown length is held on the heap, to count it. */
  static final int UNKNOWN_SIZE_LIMIT = 64 << 20;

  /** Files in /proc and /sys claim to be empty or a page long, whatever they hold. */
  private static final long TRUSTED_SIZE_ABOVE = 64 << 10;

  private static final int READ_BYTES = 1 << 20;

  static Payload generated(long size) {
    return new Payload("generated data", size, segment -> Contents.fill(segment, size));
  }

  /** Throws a {@link RunFailure} if the file cannot be read. */
  static Payload of(Path file) {
    try (FileChannel channel = open(file)) {
      var attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (attributes.isRegularFile() && attributes.size() > TRUSTED_SIZE_ABOVE) {
        return new Payload(file.toString(), attributes.size(), segment -> load(file, segment));
      }
      MemorySegment bytes = MemorySegment.ofArray(readToEnd(channel));
      return new Payload(file.toString(), bytes.byteSize(), segment -> segment.copyFrom(bytes));
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private static FileChannel open(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException("it is a directory");
    }
    return FileChannel.open(file);
  }

  private static byte[] readToEnd(FileChannel channel) throws IOException {
    var bytes = new ByteArrayOutputStream();
    ByteBuffer chunk = ByteBuffer.allocate(READ_BYTES);
    while (channel.read(chunk.clear()) >= 0) {
      if (bytes.size() + chunk.position() > UNKNOWN_SIZE_LIMIT) {
        throw new IOException(
            "its size is not known in advance and is above %s; save it to a file first"
                .formatted(Units.size(UNKNOWN_SIZE_LIMIT)));
      }
      bytes.write(chunk.array(), 0, chunk.position());
    }
    return bytes.toByteArray();
  }

  private static void load(Path file, MemorySegment segment) {
    try (FileChannel channel = open(file)) {
      long at = 0;
      for (int read = 0; read >= 0 && at < segment.byteSize(); at += Math.max(read, 0)) {
        long length = Math.min(READ_BYTES, segment.byteSize() - at);
        read = channel.read(segment.asSlice(at, length).asByteBuffer());
      }
      if (at < segment.byteSize() || channel.read(ByteBuffer.allocate(1)) > 0) {
        throw new IOException("it no longer has " + segment.byteSize() + " bytes");
      }
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private static RunFailure unreadable(Path file, IOException e) {
    String why =
        switch (e) {
          case NoSuchFileException _ -> "no such file";
          case AccessDeniedException _ -> "permission denied";
          case FileSystemException other -> other.getReason();
          default -> e.getMessage();
        };
    return new RunFailure("cannot read " + file + ": " + why, e);
  }
}
