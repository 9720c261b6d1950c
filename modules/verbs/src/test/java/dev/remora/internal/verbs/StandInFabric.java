package dev.remora.internal.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.os.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.time.Duration;

/** Controls and counts the stand-ins' requests. Only for a JVM that {@link StandIns} started. */
public final class StandInFabric {
  private static final SymbolLookup LIBRARY =
      SymbolLookup.libraryLookup("libibverbs.so.1", Arena.global());
  private static final MethodHandle DELAY =
      Downcalls.of(LIBRARY, "standin_efa_delay", FunctionDescriptor.ofVoid(JAVA_LONG));
  private static final MethodHandle STALL =
      Downcalls.of(LIBRARY, "standin_stall", FunctionDescriptor.ofVoid(JAVA_LONG));
  private static final MethodHandle IS_STALLED =
      Downcalls.of(
          LIBRARY, "standin_efa_is_stalled", FunctionDescriptor.of(ValueLayout.JAVA_BOOLEAN));

  private static final MethodHandle BYTES_POSTED =
      Downcalls.of(
          LIBRARY, "standin_bytes_posted", FunctionDescriptor.of(JAVA_LONG, ValueLayout.ADDRESS));

  /** Lets the requests go when it is closed. */
  public interface Delay extends AutoCloseable {
    @Override
    void close();
  }

  private StandInFabric() {}

  /** The next request on a reliable connection meets a fabric that is down for that long. */
  public static void interruptFor(Duration outage) {
    word("standin_outage_nanos").set(JAVA_LONG, 0, outage.toNanos());
  }

  /** The most bytes that one send queue has held since the last call. */
  public static long takeMostQueuedBytes() {
    MemorySegment word = word("standin_most_queued_bytes");
    long most = word.get(JAVA_LONG, 0);
    word.set(JAVA_LONG, 0, 0);
    return most;
  }

  public static long registrations() {
    return word("standin_registrations").get(JAVA_LONG, 0);
  }

  public static long relaxedRegistrations() {
    return word("standin_relaxed_registrations").get(JAVA_LONG, 0);
  }

  /** While this is set, every bind of a memory window ends in an error. */
  public static void failBinds(boolean fail) {
    word("standin_binds_fail").set(JAVA_LONG, 0, fail ? 1 : 0);
  }

  /**
   * Plugs a device, by its place in the list, into a fabric. All start in fabric 0, and -1 is none.
   */
  public static void plug(int device, long fabric) {
    LIBRARY
        .findOrThrow("standin_fabrics")
        .reinterpret(64 * Long.BYTES)
        .setAtIndex(JAVA_LONG, device + 1L, fabric);
  }

  /** The bytes of all requests that a device has completed. */
  public static long bytesPosted(String device) {
    return (long) call(BYTES_POSTED, Arena.ofAuto().allocateFrom(device));
  }

  /** The most queue pairs that have shared the completion queue of one that sent, in this JVM. */
  static long mostQueuePairsOnOneQueue() {
    return word("standin_most_senders").get(JAVA_LONG, 0);
  }

  static long fencedRequests() {
    return word("standin_fenced").get(JAVA_LONG, 0);
  }

  /** Stops the reads and writes of one length midway, on reliable connections. */
  static Delay stall(long length) {
    call(STALL, length);
    return () -> call(STALL, 0L);
  }

  /** Holds up an EFA's reads and writes that start at one remote address. */
  public static Delay delay(long remoteAddress) {
    call(DELAY, remoteAddress);
    return () -> call(DELAY, 0L);
  }

  /** Waits until a request is held up, and all others have their completions. */
  public static void awaitOnlyDelayed() {
    await()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofMinutes(1))
        .until(() -> (boolean) call(IS_STALLED));
  }

  private static MemorySegment word(String name) {
    return LIBRARY.findOrThrow(name).reinterpret(Long.BYTES);
  }

  private static Object call(MethodHandle function, Object... arguments) {
    try {
      return function.invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
