package dev.remora.internal.shm.control;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Accesses the control file by address. Through a constant segment the compiler drops the checks of
 * type, size and scope, which would be most of a small operation's cost.
 */
public final class Addresses {
  /** The whole address space, so that an offset in it is an address. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  static final VarHandle LONG = JAVA_LONG.varHandle().withInvokeExactBehavior();
  static final VarHandle INT = JAVA_INT.varHandle().withInvokeExactBehavior();

  private Addresses() {}
}
