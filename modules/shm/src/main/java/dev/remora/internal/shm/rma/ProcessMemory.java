package dev.remora.internal.shm.rma;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.shm.control.Header;
import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.Collections;

/**
 * Reaches the owner's private memory with {@code process_vm_readv} and {@code process_vm_writev}.
 *
 * <p>Those take a pid, which may change hands while this process is frozen just before the call. So
 * each call first moves the header's guard byte, whose address is random: in another process it is
 * all but certainly unmapped, and the kernel stops there.
 */
public final class ProcessMemory {
  private static final int ENOSYS = 38;
  private static final long GUARD = 0;
  private static final int IOV_MAX = 1024;
  private static final int MAX_SEGMENTS = 8;

  // The C function ignores the extra parameters. Passing the local segments there makes the JVM
  // check their arenas and keep them open during the call, which it cannot do for a raw address.
  private static final FunctionDescriptor TYPE =
      FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG)
          .appendArgumentLayouts(
              Collections.nCopies(MAX_SEGMENTS, ADDRESS).toArray(MemoryLayout[]::new));
  private static final Call READV = Call.of("process_vm_readv");
  private static final Call WRITEV = Call.of("process_vm_writev");

  private final int pid;
  private final Arena arena = Arena.ofAuto();
  private final MemorySegment state = Errno.newState(arena);
  private final MemorySegment guard = arena.allocate(JAVA_BYTE);
  private final IoVectors local = IoVectors.allocate(arena, IOV_MAX);
  private final IoVectors remote = IoVectors.allocate(arena, IOV_MAX);
  private final boolean permitted;

  // The call that is being put together.
  private final MemorySegment[] held = new MemorySegment[MAX_SEGMENTS];
  private int heldCount;
  private long localCount;
  private long remoteCount;
  private long remoteEnd;
  private long bytes;

  /** Probes the owner by reading its nonce. A refusal is no error: its slabs can still be used. */
  public ProcessMemory(int pid, Header header) throws IOException {
    this.pid = pid;
    local.set(GUARD, guard.address(), guard.byteSize());
    remote.set(GUARD, header.addressAtOwner(header.guard()), guard.byteSize());
    MemorySegment nonce = arena.allocate(header.nonce().byteSize());
    Arrays.fill(held, MemorySegment.NULL);
    ChunkStatus probe =
        move(false, nonce, 0, header.addressAtOwner(header.nonce()), nonce.byteSize());
    permitted = probe != ChunkStatus.UNREACHABLE_MEMORY;
    if (permitted && nonce.mismatch(header.nonce()) != -1) {
      throw new IOException("process " + pid + " does not have the peer's memory");
    }
  }

  /**
   * Moves all of a chunk's bytes, or says why not. Unless that is {@code UNREACHABLE_MEMORY}, some
   * may have moved.
   *
   * @param start the remote grant's address in the owner's process
   * @throws IOException if the process can no longer be used
   */
  ChunkStatus move(Chunk chunk, long start) throws IOException {
    ChunkStatus status = permitted ? ChunkStatus.DONE : ChunkStatus.UNREACHABLE_MEMORY;
    for (int piece = 0; piece < chunk.pieces() && status == ChunkStatus.DONE; ) {
      boolean first = piece == 0;
      begin();
      while (piece < chunk.pieces()
          && localCount < IOV_MAX
          && tryHold(chunk.local(piece).memory())) {
        add(
            chunk.local(piece).memory().address() + chunk.localOffset(piece),
            start + chunk.remoteOffset(piece),
            chunk.length(piece));
        piece++;
      }
      status = finish(chunk.verb() == Verb.WRITE, first);
    }
    return status;
  }

  /** The same for one range. */
  public ChunkStatus move(boolean write, MemorySegment near, long offset, long address, long length)
      throws IOException {
    begin();
    tryHold(near);
    add(near.address() + offset, address, length);
    return finish(write, true);
  }

  private void begin() {
    localCount = GUARD + 1;
    remoteCount = GUARD + 1;
    remoteEnd = -1;
    bytes = guard.byteSize();
  }

  /** False if the call has no room for another segment. */
  private boolean tryHold(MemorySegment near) {
    for (int i = heldCount - 1; i >= 0; i--) {
      if (held[i].scope().equals(near.scope())) {
        return true;
      }
    }
    if (heldCount == MAX_SEGMENTS) {
      return false;
    }
    held[heldCount++] = near;
    return true;
  }

  private void add(long here, long there, long length) {
    local.set(localCount++, here, length);
    // The kernel pins each remote vector's pages separately, so adjacent ranges are merged.
    if (there == remoteEnd) {
      remote.extend(remoteCount - 1, length);
    } else {
      remote.set(remoteCount++, there, length);
    }
    remoteEnd = there + length;
    bytes += length;
  }

  private ChunkStatus finish(boolean write, boolean first) throws IOException {
    long moved = call(write);
    if (moved >= 0) {
      return moved == bytes ? ChunkStatus.DONE : ChunkStatus.BAD_MEMORY;
    }
    int errno = Errno.of(state);
    if (first && (errno == Errno.EPERM || errno == Errno.EACCES || errno == ENOSYS)) {
      return ChunkStatus.UNREACHABLE_MEMORY;
    }
    throw new IOException((write ? WRITEV : READV).name() + " failed: " + Errno.describe(errno));
  }

  private long call(boolean write) {
    try {
      long moved = write ? call(WRITEV.plain()) : call(READV.plain());
      // Capturing errno allocates. A call that fails has moved no byte, so it can be made again.
      return moved >= 0 ? moved : call((write ? WRITEV : READV).capturing());
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    } finally {
      Arrays.fill(held, 0, heldCount, MemorySegment.NULL);
      heldCount = 0;
    }
  }

  private long call(MethodHandle function) throws Throwable {
    return (long)
        function.invokeExact(
            state,
            pid,
            local.memory(),
            localCount,
            remote.memory(),
            remoteCount,
            0L,
            held[0],
            held[1],
            held[2],
            held[3],
            held[4],
            held[5],
            held[6],
            held[7]);
  }

  /** Both handles take the state for {@code errno} first, and {@code plain} leaves it alone. */
  private record Call(String name, MethodHandle plain, MethodHandle capturing) {
    static Call of(String name) {
      return new Call(
          name,
          MethodHandles.dropArguments(Downcalls.libc(name, TYPE), 0, MemorySegment.class),
          Downcalls.libc(name, TYPE, Errno.CAPTURE));
    }
  }
}
