package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/** Turns the error codes of verbs into exceptions, or during clean-up into log lines. */
public final class Calls {
  public static final System.Logger LOG = System.getLogger("dev.remora.verbs");

  private Calls() {}

  /** Runs a verb that returns a new object, or zero with {@code errno} set. */
  public static long create(String call, ToLongFunction<MemorySegment> verb) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      long result = verb.applyAsLong(errno);
      if (result == 0) {
        throw failure(call, Errno.of(errno));
      }
      return result;
    }
  }

  static void setNonBlocking(int fd) {
    try {
      Libc.setNonBlocking(fd);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  static TransportException failure(IOException cause) {
    return new TransportException(Fault.TRANSPORT_ERROR, String.valueOf(cause.getMessage()), cause);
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
}
