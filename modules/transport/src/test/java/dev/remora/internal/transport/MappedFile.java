package dev.remora.internal.transport;

import dev.remora.internal.transport.memory.Block;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A sparse file with a mapping, which a test makes unusable. */
public final class MappedFile implements AutoCloseable {
  /** What {@link #truncate} leaves: whole pages on every system. */
  public static final int KEPT_BYTES = 64 << 10;

  private final Arena arena = Arena.ofShared();
  private final FileChannel file;
  private final MemorySegment memory;

  public MappedFile(long size) throws IOException {
    // A NIC cannot pin a disk's file for writing.
    Path tmpfs = Path.of("/dev/shm");
    file =
        FileChannel.open(
            Files.isWritable(tmpfs)
                ? Files.createTempFile(tmpfs, "remora", null)
                : Files.createTempFile("remora", null),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    memory = file.map(FileChannel.MapMode.READ_WRITE, 0, size, arena);
  }

  public MemorySegment memory() {
    return memory;
  }

  public void truncate() throws IOException {
    file.truncate(KEPT_BYTES);
  }

  @Override
  public void close() throws IOException {
    TestNode.release(new Block(arena, memory, () -> {}));
    file.close();
  }
}
