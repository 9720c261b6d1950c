package dev.remora.internal.verbs;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which mappings can be pinned depends on the kernel, so these run on the guest's. */
@Tag("verbs")
class FileMappingTest {
  private static final int SIZE = (1 << 20) + 10_000;
  private static final int OFFSET = 4099;

  private final MemorySegment content = Bytes.fill(MemorySegment.ofArray(new byte[SIZE]), 1);
  private Arena arena;
  private Path path;
  private FileChannel file;
  private TestNode node;
  private TestConnection connection;

  @BeforeEach
  @SuppressWarnings("MustBeClosedChecker") // Closed after each test.
  void open(@TempDir Path folder) throws IOException {
    Programs.requireGuest();
    path = Files.write(folder.resolve("data"), content.toArray(ValueLayout.JAVA_BYTE));
    arena = Arena.ofShared();
    file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
    node = new TestSettings().node();
    connection = new TestConnection(node.device(), node.device());
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable resource : new AutoCloseable[] {connection, node, file, arena}) {
      if (resource != null) {
        resource.close();
      }
    }
  }

  @Test
  void readOnlyMappingIsServedAsItWasWhenRegistered() throws IOException {
    Grant served;
    try (var readOnly = FileChannel.open(path)) {
      served = node.grant(readOnly.map(MapMode.READ_ONLY, OFFSET, SIZE - OFFSET, arena));
    }
    MemorySegment expected = content.asSlice(OFFSET);
    file.map(MapMode.READ_WRITE, 0, SIZE, arena).fill((byte) 0);
    Grant got = node.allocate(SIZE - OFFSET);
    Grant put = node.allocate(SIZE - OFFSET);

    connection.run(WRITE, node.allocate(8), served.ref()).assertFailed(Fault.STALE_HANDLE);
    connection.run(READ, got, served.ref()).assertCompleted();
    connection.run(WRITE, served, put.ref()).assertCompleted();

    Bytes.assertSame(got.memory(), expected);
    Bytes.assertSame(put.memory(), expected);
    node.revoke(served);
    connection.run(READ, got, served.ref()).assertFailed(Fault.STALE_HANDLE);
  }

  @Test
  void copyOfAReadOnlyMappingIsSharedAndFreedWithItsLastGrant() throws IOException {
    // Above the size from which the C library always gives memory straight back.
    long size = 40 << 20;
    Grant served = node.grant(file.map(MapMode.READ_ONLY, 0, size, arena));
    long held = anonymousBytes();
    Grant part = node.grant(served.memory().asSlice(OFFSET));
    assertThat(anonymousBytes() - held).as("what a second grant costs").isLessThan(size / 4);
    node.revoke(served);
    Grant got = node.allocate(100);
    connection.run(READ, got, part.ref()).assertCompleted();
    Bytes.assertSame(got.memory(), content.asSlice(OFFSET, 100));

    node.revoke(part);

    assertThat(held - anonymousBytes()).isGreaterThan(size * 3 / 4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writableMappingIsServedInPlace(boolean shared) throws IOException {
    Grant served =
        node.grant(file.map(shared ? MapMode.READ_WRITE : MapMode.PRIVATE, 0, SIZE, arena));
    Grant local = node.allocate(SIZE);

    connection.run(READ, local, served.ref()).assertCompleted();
    Bytes.assertSame(local.memory(), content);
    Bytes.fill(local.memory(), 2);
    connection.run(WRITE, local, served.ref()).assertCompleted();

    Bytes.assertSame(served.memory(), local.memory());
    Bytes.assertSame(
        MemorySegment.ofArray(Files.readAllBytes(path)), shared ? local.memory() : content);
  }

  @Test
  void readOnlyViewOfAWritableMappingShowsLaterChanges() throws IOException {
    MemorySegment mapping = file.map(MapMode.READ_WRITE, 0, SIZE, arena);
    Grant served = node.grant(mapping.asReadOnly());
    Grant local = node.allocate(SIZE);
    Bytes.fill(mapping, 2);

    connection.run(READ, local, served.ref()).assertCompleted();

    Bytes.assertSame(local.memory(), mapping);
  }

  @Test
  void mappingsPastTheEndOfTheirFileAreRefusedWithTheFix() throws IOException {
    MemorySegment writable = file.map(MapMode.READ_WRITE, 0, SIZE, arena);
    MemorySegment readOnly = file.map(MapMode.READ_ONLY, 0, SIZE, arena);
    file.truncate(SIZE - 8192);

    assertThatThrownBy(() -> node.grant(writable))
        .isInstanceOf(TransportException.class)
        .hasMessageContainingAll("errno 14", "as long as the mapping", "tmpfs", "MapMode.PRIVATE");
    assertThatThrownBy(() -> node.grant(readOnly))
        .isInstanceOf(TransportException.class)
        .hasMessageContaining("its file at least as long");
  }

  private static long anonymousBytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("RssAnon:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("[^0-9]", "")) << 10)
        .sum();
  }
}
