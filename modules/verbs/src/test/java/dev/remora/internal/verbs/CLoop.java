package dev.remora.internal.verbs;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.spi.Chunk;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;

/** Runs writes through {@code loop.c}, with one downcall for a whole round. */
final class CLoop {
  private static final SymbolLookup LIBRARY =
      SymbolLookup.libraryLookup(NothingProvider.LOOP_LIBRARY, Arena.global());
  private static final MethodHandle CREATE =
      Downcalls.of(LIBRARY, "loop_create", FunctionDescriptor.of(JAVA_LONG));
  private static final MethodHandle ADD =
      Downcalls.of(
          LIBRARY,
          "loop_add",
          FunctionDescriptor.ofVoid(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT));
  private static final MethodHandle RUN =
      Downcalls.of(LIBRARY, "loop_run", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT));
  private static final MethodHandle TAKE_DIGEST =
      Downcalls.of(LIBRARY, "take_digest", FunctionDescriptor.of(JAVA_LONG));

  private final long loop;

  /** All of the writes go with each doorbell. */
  CLoop(List<Chunk> writes) {
    try {
      loop = (long) CREATE.invokeExact();
      for (Chunk write : writes) {
        Grant local = write.local();
        ADD.invokeExact(
            loop,
            local.memory().address() + write.localOffset(),
            local.localAddress() + write.localOffset(),
            local.lkey(),
            write.remote().base() + write.remoteOffset(),
            write.remote().rkey(),
            (int) write.length());
      }
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** The sum of all that the provider has read since the last call, whoever posted it. */
  static long takeDigest() {
    try {
      return (long) TAKE_DIGEST.invokeExact();
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Returns the bytes of the writes that finished. */
  long run(int doorbells) {
    try {
      return (long) RUN.invokeExact(loop, doorbells);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
