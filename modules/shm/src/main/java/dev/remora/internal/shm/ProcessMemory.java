package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.ffi.Downcalls;
import dev.remora.internal.ffi.Errno;
import dev.remora.internal.transport.WorkStatus;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Reaches the owner's private memory with {@code process_vm_readv} and {@code process_vm_writev}.
 *
 * <p>Those take a pid, which may change hands while this process is frozen just before the call. So
 * each call first moves the header's guard byte, whose address is random: in another process it is
 * all but certainly unmapped, and the kernel stops there.
 */
final class ProcessMemory {
  private static final int ENOSYS = 38;
  private static final long GUARD = 0;
  private static final long PAYLOAD = 1;
  private static final long VECTORS = 2;

  // C ignores the last parameter, which is not its own. Passing the local segment there makes the
  // JVM check its arena and hold it open during the call, as an address in a vector would not.
  private static final FunctionDescriptor TYPE =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS);
  private static final MethodHandle READV = Downcalls.libc("process_vm_readv", TYPE, Errno.CAPTURE);
  private static final MethodHandle WRITEV =
      Downcalls.libc("process_vm_writev", TYPE, Errno.CAPTURE);

  private final int pid;
  private final Arena arena = Arena.ofAuto();
  private final MemorySegment state = Errno.newState(arena);
  private final MemorySegment guard = arena.allocate(JAVA_BYTE);
  private final IoVectors local = IoVectors.allocate(arena, VECTORS);
  private final IoVectors remote = IoVectors.allocate(arena, VECTORS);
  private final boolean permitted;

  /** Probes the owner by reading its nonce. A refusal is no error: its slabs can still be used. */
  ProcessMemory(int pid, Header header) throws IOException {
    this.pid = pid;
    local.set(GUARD, guard.address(), guard.byteSize());
    remote.set(GUARD, header.addressAtOwner(header.guard()), guard.byteSize());
    MemorySegment nonce = arena.allocate(header.nonce().byteSize());
    WorkStatus probe =
        transfer(false, nonce, 0, header.addressAtOwner(header.nonce()), nonce.byteSize());
    permitted = probe != WorkStatus.UNREACHABLE_MEMORY;
    if (permitted && nonce.mismatch(header.nonce()) != -1) {
      throw new IOException("process " + pid + " does not have the peer's memory");
    }
  }

  /**
   * Moves all of the bytes, or says why not. Unless that is {@code UNREACHABLE_MEMORY}, some may
   * have moved.
   *
   * @throws IOException if the process can no longer be used
   */
  WorkStatus move(boolean write, MemorySegment near, long offset, long address, long length)
      throws IOException {
    return permitted
        ? transfer(write, near, offset, address, length)
        : WorkStatus.UNREACHABLE_MEMORY;
  }

  private WorkStatus transfer(
      boolean write, MemorySegment near, long offset, long address, long length)
      throws IOException {
    for (long done = 0; done < length; ) {
      local.set(PAYLOAD, near.address() + offset + done, length - done);
      remote.set(PAYLOAD, address + done, length - done);
      long moved = call(write, near);
      if (moved < 0) {
        int errno = Errno.of(state);
        if (done == 0 && (errno == Errno.EPERM || errno == Errno.EACCES || errno == ENOSYS)) {
          return WorkStatus.UNREACHABLE_MEMORY;
        }
        throw new IOException(
            (write ? "process_vm_writev" : "process_vm_readv")
                + " failed: "
                + Errno.describe(errno));
      }
      if (moved <= guard.byteSize()) {
        return WorkStatus.BAD_MEMORY;
      }
      done += moved - guard.byteSize();
    }
    return WorkStatus.DONE;
  }

  private long call(boolean write, MemorySegment near) {
    MemorySegment here = local.memory();
    MemorySegment there = remote.memory();
    try {
      return write
          ? (long) WRITEV.invokeExact(state, pid, here, VECTORS, there, VECTORS, 0L, near)
          : (long) READV.invokeExact(state, pid, here, VECTORS, there, VECTORS, 0L, near);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
