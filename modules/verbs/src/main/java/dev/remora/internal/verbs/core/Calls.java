package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Errno;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/** Turns what C returns into exceptions, or during clean-up into log lines. */
public final class Calls {
  public static final System.Logger LOG = System.getLogger("dev.remora.verbs");

  private Calls() {}

  /** Runs a verb that returns a new object, or zero with {@code errno} set. */
  public static long create(String call, ToLongFunction<MemorySegment> verb) {
    return capturing(call, 0, verb);
  }

  /** Runs a system call that returns -1 with {@code errno} set when it fails. */
  static int system(String call, ToLongFunction<MemorySegment> function) {
    return (int) capturing(call, -1, function);
  }

  public static void check(String call, int error) {
    if (error != 0) {
      throw failure(call, error);
    }
  }

  public static void warnIfFailed(String call, int error) {
    if (error != 0) {
      LOG.log(Level.WARNING, describe(call, error));
    }
  }

  static TransportException failure(String call, int error) {
    Fault fault = Math.abs(error) == Errno.ENOMEM ? Fault.OUT_OF_MEMORY : Fault.TRANSPORT_ERROR;
    return new TransportException(fault, describe(call, error));
  }

  /** Some providers negate the error, against the manual. */
  public static String describe(String call, int error) {
    return call + " failed: " + Errno.describe(Math.abs(error));
  }

  private static long capturing(String call, long failed, ToLongFunction<MemorySegment> function) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      long result = function.applyAsLong(errno);
      if (result == failed) {
        throw failure(call, Errno.of(errno));
      }
      return result;
    }
  }
}
