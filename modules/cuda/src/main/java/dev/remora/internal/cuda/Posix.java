package dev.remora.internal.cuda;

import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** The two calls that a dma-buf needs. They are linked at its first use. */
final class Posix {
  private static final MethodHandle CLOSE =
      Downcalls.libc("close", FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT));
  private static final MethodHandle PAGE_SIZE =
      Downcalls.libc("getpagesize", FunctionDescriptor.of(ValueLayout.JAVA_INT));

  private Posix() {}

  static long pageBytes() {
    try {
      return (int) PAGE_SIZE.invokeExact();
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  static void close(int fd) {
    try {
      CLOSE.invokeExact(fd);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
