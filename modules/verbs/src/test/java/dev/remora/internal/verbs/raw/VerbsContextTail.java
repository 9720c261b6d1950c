package dev.remora.internal.verbs.raw;

import static dev.remora.internal.transport.os.Downcalls.unchecked;
import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u64;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;

/**
 * The end of {@code struct verbs_context}, which lies before an {@code ibv_context} and grows at
 * its start. Only tests need it: an EFA's queue pairs come from a function with a symbol.
 */
public final class VerbsContextTail {
  private static final Struct TAIL =
      Struct.startOf(
          "struct verbs_context",
          pointer("create_qp_ex"),
          pointer("get_srq_num"),
          pointer("create_srq_ex"),
          pointer("open_xrcd"),
          pointer("close_xrcd"),
          u64("_ABI_placeholder3"),
          u64("sz"));

  /** The bytes from {@code create_qp_ex} to {@code context}. */
  public static final long VERBS_CONTEXT_TAIL = TAIL.size();

  private VerbsContextTail() {}

  /** Calls {@code ibv_create_qp_ex}, and returns zero on failure. */
  public static long createQp(long context, MemorySegment attr) {
    long function = TAIL.u64("create_qp_ex").get(TAIL.at(context - VERBS_CONTEXT_TAIL));
    try {
      return (long)
          Linker.nativeLinker()
              .downcallHandle(
                  MemorySegment.ofAddress(function),
                  FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS))
              .invokeExact(context, attr);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }
}
