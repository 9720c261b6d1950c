package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** Bytes to send. Its methods throw a {@link Problem}. */
final class Payload implements AutoCloseable {
  /** Input that is counted is held on the heap. */
  private static final int UNKNOWN_SIZE_LIMIT = 64 << 20;

  /** Files in /proc and /sys claim to be empty or a page long, whatever they hold. */
  private static final long TRUSTED_SIZE_ABOVE = 64 << 10;

  private static final int READ_BYTES = 1 << 20;

  private final String name;
  private final long size;

  /** Null for generated data. */
  private final @Nullable ReadableByteChannel input;

  private long position;

  private Payload(String name, long size, @Nullable ReadableByteChannel input) {
    this.name = name;
    this.size = size;
    this.input = input;
  }

  static Payload generated(long size) {
    return new Payload("generated data", size, null);
  }

  /** A dash is standard input. The size of a pipe is {@link Protocol#UNKNOWN_SIZE}. */
  static Payload streamed(Path file) {
    try {
      if (file.toString().equals("-")) {
        return new Payload(
            "standard input",
            Protocol.UNKNOWN_SIZE,
            new FileInputStream(FileDescriptor.in).getChannel());
      }
      var attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (attributes.isDirectory()) {
        throw new IOException("it is a directory");
      }
      if (attributes.isRegularFile() && attributes.size() > TRUSTED_SIZE_ABOVE) {
        return new Payload(file.toString(), attributes.size(), FileChannel.open(file));
      }
      var payload = new Payload(file.toString(), Protocol.UNKNOWN_SIZE, FileChannel.open(file));
      return attributes.isRegularFile() ? payload.counted() : payload;
    } catch (IOException e) {
      throw Problem.ofFile("read", file, e);
    }
  }

  /** As {@link #streamed}, but input of unknown size is read now, to count it. */
  static Payload of(Path file) {
    Payload payload = streamed(file);
    return payload.size == Protocol.UNKNOWN_SIZE ? payload.counted() : payload;
  }

  String name() {
    return name;
  }

  long size() {
    return size;
  }

  /**
   * Fills a segment with the next bytes, and returns their number. It throws if they end before or
   * after a known size.
   */
  long next(MemorySegment segment) {
    position += segment.byteSize();
    if (input == null) {
      Contents.fill(segment, position);
      return segment.byteSize();
    }
    try {
      long at = 0;
      for (int read = 0; read >= 0 && at < segment.byteSize(); at += Math.max(read, 0)) {
        read =
            input.read(
                segment.asSlice(at, Math.min(READ_BYTES, segment.byteSize() - at)).asByteBuffer());
      }
      if (size != Protocol.UNKNOWN_SIZE
          && (at < segment.byteSize()
              || (position == size && input.read(ByteBuffer.allocate(1)) > 0))) {
        throw new IOException("it no longer has " + size + " bytes");
      }
      return at;
    } catch (IOException e) {
      throw Problem.ofFile("read", name, e);
    }
  }

  @Override
  public void close() {
    try {
      if (input != null) {
        input.close();
      }
    } catch (IOException e) {
      throw Problem.ofFile("close", name, e);
    }
  }

  private Payload counted() {
    var bytes = new ByteArrayOutputStream();
    byte[] chunk = new byte[READ_BYTES];
    try (var _ = this) {
      for (int read = READ_BYTES; read == READ_BYTES; bytes.write(chunk, 0, read)) {
        read = (int) next(MemorySegment.ofArray(chunk));
        if (bytes.size() + read > UNKNOWN_SIZE_LIMIT) {
          throw Problem.ofFile(
              "read",
              name,
              new IOException(
                  "its size is not known in advance and is above %s; save it to a file first"
                      .formatted(Units.size(UNKNOWN_SIZE_LIMIT))));
        }
      }
    }
    return new Payload(
        name, bytes.size(), Channels.newChannel(new ByteArrayInputStream(bytes.toByteArray())));
  }
}
