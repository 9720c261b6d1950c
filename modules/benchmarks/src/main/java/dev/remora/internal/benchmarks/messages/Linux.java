package dev.remora.internal.benchmarks.messages;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** What the JDK cannot do with a process. */
public final class Linux {
  private static final long SIGKILL = 9;
  private static final int SIGCONT = 18;
  private static final int SIGSTOP = 19;
  private static final int PR_SET_PDEATHSIG = 1;

  private Linux() {}

  public static boolean isThisSystem() {
    return System.getProperty("os.name").equals("Linux");
  }

  static void suspend(long pid) {
    signal(pid, SIGSTOP);
  }

  static void resume(long pid) {
    signal(pid, SIGCONT);
  }

  /** A suspended process cannot see its input end, and would stay for ever. */
  static void dieWithParent() {
    call("prctl", List.of(JAVA_INT, JAVA_LONG), PR_SET_PDEATHSIG, SIGKILL);
  }

  /** The JDK's figure comes in steps of 10 ms, which is what an idle node uses in a second. */
  static long cpuNanos(long pid) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment clock = arena.allocate(JAVA_INT);
      MemorySegment time = arena.allocate(JAVA_LONG, 2);
      if (call("clock_getcpuclockid", List.of(JAVA_INT, ADDRESS), (int) pid, clock) != 0
          || call("clock_gettime", List.of(JAVA_INT, ADDRESS), clock.get(JAVA_INT, 0), time) != 0) {
        throw new RunFailure("cannot read the CPU time of process " + pid);
      }
      return time.getAtIndex(JAVA_LONG, 0) * 1_000_000_000 + time.getAtIndex(JAVA_LONG, 1);
    }
  }

  /** Fails only if the process has died, which its exit status reports. */
  private static void signal(long pid, int signal) {
    call("kill", List.of(JAVA_INT, JAVA_INT), (int) pid, signal);
  }

  private static int call(String name, List<MemoryLayout> types, Object... arguments) {
    Linker linker = Linker.nativeLinker();
    try {
      return (int)
          linker
              .downcallHandle(
                  linker.defaultLookup().findOrThrow(name),
                  FunctionDescriptor.of(JAVA_INT, types.toArray(MemoryLayout[]::new)))
              .invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw new RunFailure("cannot call " + name + ": " + thrown, thrown);
    }
  }
}
