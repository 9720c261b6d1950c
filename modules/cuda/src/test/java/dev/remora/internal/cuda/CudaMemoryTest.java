package dev.remora.internal.cuda;

import static dev.remora.internal.cuda.TestDriver.IS_REAL;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CudaMemoryTest {
  /** Of the stand-in's two GPUs, the one whose number could be lost. */
  private static final int ORDINAL = IS_REAL ? 0 : 1;

  private static final int CU_CTX_SCHED_BLOCKING_SYNC = 4;
  private static final int CU_MEMORYTYPE_HOST = 1;

  private static TestDriver driver;

  @BeforeAll
  static void load() {
    driver = TestDriver.get();
  }

  /** Runs calls in the GPU's context. */
  private static <T> T with(int ordinal, Function<Driver, T> calls) {
    GpuContext gpu = GpuContext.acquire(ordinal);
    try {
      return gpu.current(() -> calls.apply(gpu.driver));
    } finally {
      gpu.release();
    }
  }

  @AfterEach
  void everyContextIsReleased() {
    if (!IS_REAL) {
      assertThat(StandInDriver.contextUsers()).isZero();
    }
  }

  @Test
  void constantsAndSymbolsAreThoseOfTheHeader() throws IOException, IllegalAccessException {
    StandInDriver.load();
    var source = new StringBuilder("#include <cuda.h>\n");
    for (Field constant : Cu.class.getDeclaredFields()) {
      source.append(
          "_Static_assert(%s == %d, \"\");\n".formatted(constant.getName(), constant.getInt(null)));
    }

    StandInDriver.compile(source.toString().getBytes(StandardCharsets.UTF_8), "-fsyntax-only");
    // The stand-in defines its functions by their plain names, which the header maps to symbols.
    assertThat(Call.values()).allMatch(call -> StandInDriver.load().find(call.symbol).isPresent());
  }

  @Test
  void listsTheGpus() {
    assertThat(Cuda.problem()).isNull();
    if (IS_REAL) {
      assertThat(Cuda.gpus())
          .isNotEmpty()
          .allMatch(it -> it.busId().matches("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d"))
          .noneMatch(it -> it.name().isBlank() || it.name().startsWith("Stand-in"));
    } else {
      assertThat(Cuda.gpus())
          .containsExactly(
              new Gpu(0, "Stand-in GPU", "0000:1A:00.0", true),
              new Gpu(1, "Stand-in GPU", "0000:1B:00.0", false));
    }
  }

  @Test
  void rangeMaySpanSegmentsButNoHoleNorOtherMemory() {
    long bytes = 3 * driver.granularity();
    long address = driver.map(ORDINAL, bytes / 3, 3);
    int count = Cuda.gpus().size();

    CudaMemory.open(address + 1, bytes - 1, ORDINAL).tryRelease();

    assertThatThrownBy(() -> CudaMemory.open(address + 1, bytes, ORDINAL))
        .hasMessageContaining("ends after " + (bytes - 1) + " bytes");
    assertThatThrownBy(() -> CudaMemory.open(address, 1, count))
        .hasMessageContaining("no GPU " + count);
    assertThatThrownBy(() -> CudaMemory.open(address, Long.MAX_VALUE, ORDINAL))
        .hasMessageContaining("no such range");
    assertThatThrownBy(() -> CudaMemory.open(Arena.ofAuto().allocate(8).address(), 8, 0))
        .hasMessageContaining("use register");
  }

  @Test
  void memoryOfAnotherGpuAndManagedMemoryAreRefused() {
    StandInDriver.load();
    assertThatThrownBy(() -> CudaMemory.open(driver.allocate(1, 8), 1, 0))
        .hasMessageContaining("on GPU 1, not on GPU 0");
    assertThatThrownBy(() -> CudaMemory.open(driver.allocate(-1, 8), 8, 0))
        .hasMessageContaining("managed");
  }

  @Test
  void synchronousCopiesOfTheUserEndBeforeTheyReturnOnEveryKindOfAllocation() {
    long plain = driver.allocate(0, 8);
    long mapped = driver.map(0, driver.granularity(), 1);
    with(0, it -> it.tryCall(Call.SET_CONTEXT_FLAGS, CU_CTX_SCHED_BLOCKING_SYNC));
    int usersFlags = with(0, it -> it.getInt(Call.CONTEXT_FLAGS));

    CudaMemory.open(plain, 8, 0).tryRelease();
    int syncs =
        with(
            0, it -> it.getInt(Call.POINTER_ATTRIBUTE, Cu.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, plain));
    int afterPlain = with(0, it -> it.getInt(Call.CONTEXT_FLAGS));
    CudaMemory.open(mapped, 8, 0).tryRelease();
    int afterMapped = with(0, it -> it.getInt(Call.CONTEXT_FLAGS));

    assertThat(usersFlags & (CU_CTX_SCHED_BLOCKING_SYNC | Cu.CU_CTX_SYNC_MEMOPS))
        .isEqualTo(CU_CTX_SCHED_BLOCKING_SYNC);
    assertThat(List.of(syncs, afterPlain, afterMapped))
        .containsExactly(1, usersFlags, usersFlags | Cu.CU_CTX_SYNC_MEMOPS);
  }

  @Test
  void memoryOfStreamOrderedPoolIsCopied() {
    assumeTrue(IS_REAL, "the stand-in driver has no pools");
    long address = RealDriver.get().allocateFromPool(0, 5000);
    MemorySegment sent = Bytes.fill(Arena.ofAuto().allocate(5000), 1);
    CudaMemory memory = CudaMemory.open(address, 5000, 0);

    memory.write(0, sent);

    Bytes.assertSame(driver.read(address, 5000), sent);
    memory.tryRelease();
  }

  @Test
  void copiesEndWithTheirCallOnAnyThreadAndMayOverlap() {
    long address = driver.allocate(0, 8192);
    CudaMemory memory = CudaMemory.open(address + 3, 6000, 0);
    MemorySegment sent = Bytes.fill(Arena.ofAuto().allocate(5000), 1);
    MemorySegment back = Arena.ofAuto().allocate(5000);

    CompletableFuture.runAsync(() -> memory.write(0, sent)).join();
    memory.copyTo(0, memory.slice(1000, 5000), 0, 5000);
    memory.read(1000, back);

    Bytes.assertSame(back, sent);
    Bytes.assertZero(driver.read(address + 6003, 2000));
    assertThatThrownBy(() -> memory.write(1001, sent))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> memory.segment().get(ValueLayout.JAVA_BYTE, 0))
        .isInstanceOf(IllegalStateException.class);
    memory.tryRelease();
  }

  @Test
  void exportCoversWholePagesOfEveryKindOfAllocation() {
    assumeTrue(Cuda.gpu(0).dmaBuf(), "the GPU's driver has no dma-buf");
    long segment = driver.granularity();
    for (long address :
        List.of(driver.allocate(0, 3 * 4096) + 4100, driver.map(0, segment, 3) + segment - 4092)) {
      CudaMemory memory = CudaMemory.open(address, 5000, 0);
      try (var file = memory.export()) {
        assertThat(file.offset()).isEqualTo(address % Libc.pageBytes());
        assertThat(Path.of("/proc/self/fd/" + file.fd())).isSymbolicLink();
      } finally {
        memory.tryRelease();
      }
    }
  }

  /** The windows of a node with shared memory are such mappings. */
  @Test
  void pinOfSharedMappingOutlivesItsMemory() throws IOException {
    Path file = Files.createTempFile(Path.of("/dev/shm"), "remora", "");
    try (var channel = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE);
        Arena arena = Arena.ofConfined()) {
      MemorySegment host = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192, arena);
      CudaMemory memory = CudaMemory.open(driver.allocate(0, 8), 8, 0);
      Releasable pin = memory.pin(host);

      memory.tryRelease();
      assertThat(isPinned(host)).isTrue();
      assertThat(IS_REAL || StandInDriver.contextUsers() == 1).isTrue();
      pin.tryRelease();
      assertThat(isPinned(host)).isFalse();
    }
  }

  private static boolean isPinned(MemorySegment host) {
    MemorySegment type = Arena.ofAuto().allocate(ValueLayout.JAVA_INT);
    with(
        0,
        it ->
            it.tryCall(
                Call.POINTER_ATTRIBUTE, type, Cu.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, host.address()));
    return type.get(ValueLayout.JAVA_INT, 0) == CU_MEMORYTYPE_HOST;
  }
}
