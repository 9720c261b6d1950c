package dev.remora.internal.cli;

import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.transport.os.FileAccess;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a get goes. A file appears under its name only when it is whole. Its methods throw a {@link
 * Problem}.
 */
final class OutputFile implements AutoCloseable {
  /**
   * The file while it is written.
   *
   * @param unnamed its descriptor, if it has no name yet, so that not even a kill leaves it behind
   */
  private record Draft(Path target, Path hidden, OptionalInt unnamed) {}

  private final Path name;
  private final FileChannel channel;

  /** Null for a pipe or a device, which cannot be replaced. */
  private final @Nullable Draft draft;

  private OutputFile(Path name, FileChannel channel, @Nullable Draft draft) {
    this.name = name;
    this.channel = channel;
    this.draft = draft;
  }

  static boolean isStandardOutput(Path file) {
    return List.of("-", "/dev/stdout").contains(file.toString());
  }

  static OutputFile open(Path file) {
    try {
      if (isStandardOutput(file)) {
        return new OutputFile(file, new FileOutputStream(FileDescriptor.out).getChannel(), null);
      }
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        return new OutputFile(file, FileChannel.open(file, StandardOpenOption.WRITE), null);
      }
      return draftOf(file);
    } catch (IOException e) {
      throw Problem.ofFile("write", file, e);
    }
  }

  /** Returns its bytes. */
  long write(MemorySegment piece) {
    try {
      for (ByteBuffer bytes = piece.asByteBuffer(); bytes.hasRemaining(); ) {
        channel.write(bytes);
      }
      return piece.byteSize();
    } catch (IOException e) {
      throw Problem.ofFile("write", name, e);
    }
  }

  /** Replaces the file. */
  void commit() {
    if (draft == null) {
      return;
    }
    try {
      // Else a crash of the machine could leave the name on a file without its bytes.
      channel.force(false);
      if (draft.unnamed.isPresent() && !Posix.link(draft.unnamed.getAsInt(), draft.hidden)) {
        throw new IOException("its folder takes no new name");
      }
      Files.move(draft.hidden, draft.target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Problem.ofFile("write", name, e);
    }
  }

  @Override
  public void close() {
    try {
      if (draft != null) {
        draft.unnamed.ifPresent(Posix::close);
        Files.deleteIfExists(draft.hidden);
      }
      if (!isStandardOutput(name)) {
        channel.close();
      }
    } catch (IOException e) {
      throw Problem.ofFile("close", name, e);
    }
  }

  private static OutputFile draftOf(Path file) throws IOException {
    boolean exists = Files.exists(file);
    if (exists && !Files.isWritable(file)) {
      throw new AccessDeniedException(file.toString());
    }
    Path target = exists ? file.toRealPath() : file.toAbsolutePath();
    Path hidden = target.resolveSibling(".remora-" + UUID.randomUUID());
    OptionalInt unnamed = Posix.openUnnamed(target.resolveSibling("."));
    hidden.toFile().deleteOnExit();
    Path written =
        unnamed.isPresent() ? Posix.pathOf(unnamed.getAsInt()) : Files.createFile(hidden);
    var output =
        new OutputFile(
            file,
            FileChannel.open(written, StandardOpenOption.WRITE),
            new Draft(target, hidden, unnamed));
    if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
      FileAccess.copy(Files.readAttributes(target, PosixFileAttributes.class), written);
    }
    return output;
  }
}
