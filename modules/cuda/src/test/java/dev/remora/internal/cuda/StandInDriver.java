package dev.remora.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.os.Downcalls;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * Builds {@code driver.c} against the toolkit's {@code cuda.h}, and loads it. From then on, this
 * JVM's {@code libcuda.so.1} is that.
 */
public final class StandInDriver implements TestDriver {
  private static final long PAGE_BYTES = 4096;

  private static volatile Runnable onWait = () -> {};
  private static SymbolLookup library;

  private StandInDriver() {}

  /** Skips the test if that cannot be done here. */
  public static synchronized SymbolLookup load() {
    Assumptions.assumeFalse(IS_REAL, "it needs the stand-in driver");
    if (library == null) {
      try (InputStream source = StandInDriver.class.getResourceAsStream("driver.c")) {
        Path built = Files.createTempFile("libcuda", ".so");
        try {
          compile(
              source.readAllBytes(),
              "-O1",
              "-fPIC",
              "-shared",
              "-Wl,-soname,libcuda.so.1",
              "-o",
              built.toString());
          library = SymbolLookup.libraryLookup(built, Arena.global());
          variable("on_wait").set(JAVA_LONG, 0, upcall(() -> onWait.run()).address());
        } finally {
          Files.deleteIfExists(built);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return library;
  }

  static TestDriver asTestDriver() {
    load();
    return new StandInDriver();
  }

  /**
   * Has {@code action} run in each call that waits for the GPU, on its thread. It must not throw.
   */
  public static void onWait(Runnable action) {
    onWait = action;
  }

  private static MemorySegment upcall(Runnable action) {
    try {
      return Linker.nativeLinker()
          .upcallStub(
              MethodHandles.lookup()
                  .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                  .bindTo(action),
              FunctionDescriptor.ofVoid(),
              Arena.global());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  static void compile(byte[] source, String... flags) throws IOException {
    Path headers = Path.of(System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda"), "include");
    Prerequisite.require(
        Files.exists(headers.resolve("cuda.h")),
        "there is no cuda.h in " + headers + "; set CUDA_HOME");
    Process gcc =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(
                            "gcc", "-Wall", "-Werror", "-I", headers.toString(), "-x", "c", "-"),
                        Stream.of(flags))
                    .toList())
            .redirectErrorStream(true)
            .start();
    try (var in = gcc.getOutputStream()) {
      in.write(source);
    }
    String said = gcc.inputReader().lines().collect(Collectors.joining("\n"));
    assertThat(gcc.onExit().join().exitValue()).as(said).isZero();
  }

  /** A negative ordinal gives managed memory. */
  @Override
  public long allocate(int ordinal, long bytes) {
    return reserve(ordinal, bytes, 1, false);
  }

  @Override
  public long map(int ordinal, long segmentBytes, int segments) {
    return reserve(ordinal, segmentBytes, segments, true);
  }

  @Override
  public long granularity() {
    return PAGE_BYTES;
  }

  @Override
  public MemorySegment read(long address, long size) {
    return MemorySegment.ofArray(view(address, size).toArray(ValueLayout.JAVA_BYTE));
  }

  @Override
  public void write(long address, MemorySegment bytes) {
    view(address, bytes.byteSize()).copyFrom(bytes);
  }

  private static long reserve(int ordinal, long segmentBytes, int segments, boolean mapped) {
    return call(
        "standin_allocate",
        FunctionDescriptor.of(JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT),
        ordinal,
        segmentBytes,
        segments,
        mapped ? 1 : 0);
  }

  /** The bytes at a device address, as a kernel would see them. */
  public static MemorySegment view(long address, long size) {
    long backing =
        call(
            "standin_cuda_backing",
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG),
            address,
            size);
    assertThat(backing).as("the range is allocated").isNotZero();
    return MemorySegment.ofAddress(backing).reinterpret(size);
  }

  public static long contextUsers() {
    return call("standin_context_users", FunctionDescriptor.of(JAVA_LONG));
  }

  /** One of {@code pins}, {@code unpinned_copies} and {@code flushes}. */
  public static long count(String what) {
    return variable(what).get(JAVA_LONG, 0);
  }

  public static void failNextCopy() {
    variable("failing_copies").set(JAVA_LONG, 0, 1);
  }

  private static MemorySegment variable(String name) {
    return load().findOrThrow("standin_" + name).reinterpret(Long.BYTES);
  }

  private static long call(String name, FunctionDescriptor type, Object... arguments) {
    try {
      return (long) Downcalls.of(load(), name, type).invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
