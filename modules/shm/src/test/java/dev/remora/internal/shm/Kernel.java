package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Errno;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Map;

/** System calls with which tests put their own processes and threads into a difficult state. */
final class Kernel {
  static final int SIGKILL = 9;
  static final int SIGCONT = 18;
  static final int SIGSTOP = 19;

  private Kernel() {}

  static void signal(long pid, int signal) {
    call("kill", pid, signal);
  }

  static void becomeUser(int uid) {
    call("setuid", uid);
  }

  /** Makes process_vm_readv and process_vm_writev fail on this thread, as they do under Yama. */
  static void forbidProcessVmOnThisThread() {
    int readv = Map.of("amd64", 310, "aarch64", 270).getOrDefault(System.getProperty("os.arch"), 0);
    Prerequisite.require(readv != 0, "the system call numbers of this architecture are unknown");
    forbidOnThisThread(readv, readv + 1);
  }

  /** Makes pidfd_open fail on this thread, as it does before Linux 5.3. */
  static void forbidPidfdOnThisThread() {
    int pidfdOpen = 434;
    forbidOnThisThread(pidfdOpen, pidfdOpen);
  }

  private static void forbidOnThisThread(int call, int otherCall) {
    int loadWord = 0x20;
    int jumpIfEqual = 0x15;
    int ret = 0x06;
    int allow = 0x7fff0000;
    int failWithEperm = 0x50000 | Errno.EPERM;
    int setNoNewPrivileges = 38;
    int setSeccomp = 22;
    int filterMode = 2;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment filter =
          arena.allocateFrom(
              JAVA_LONG,
              instruction(loadWord, 0, 0),
              instruction(jumpIfEqual, 2, call),
              instruction(jumpIfEqual, 1, otherCall),
              instruction(ret, 0, allow),
              instruction(ret, 0, failWithEperm));
      MemorySegment program =
          arena.allocateFrom(JAVA_LONG, filter.byteSize() / Long.BYTES, filter.address());
      call("prctl", setNoNewPrivileges, 1, 0, 0, 0);
      call("prctl", setSeccomp, filterMode, program.address(), 0, 0);
    }
  }

  private static long instruction(int code, int skipIfTrue, int operand) {
    return code | (long) skipIfTrue << 16 | (long) operand << 32;
  }

  private static void call(String name, long... arguments) {
    MemoryLayout[] parameters = new MemoryLayout[arguments.length];
    Arrays.fill(parameters, JAVA_LONG);
    MethodHandle function = Downcalls.libc(name, FunctionDescriptor.of(JAVA_INT, parameters));
    try {
      Object result = function.invokeWithArguments(Arrays.stream(arguments).boxed().toList());
      if (!result.equals(0)) {
        throw new IllegalStateException(name + " failed");
      }
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
