package dev.remora.internal.shm.control;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.Downcalls;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Threads;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A robust, process-shared mutex that a thread of its own holds while the device is open.
 *
 * <p>Its futex word holds that thread's id. The kernel clears the id when the thread dies, before
 * the pid can be reused, so peers learn of a death by reading memory. Nobody else takes the lock.
 */
public final class LivenessLock implements AutoCloseable {
  private static final int FUTEX_TID_MASK = 0x3fffffff;
  private static final int PTHREAD_PROCESS_SHARED = 1;
  private static final int PTHREAD_MUTEX_ROBUST = 1;

  // Before glibc 2.34 these functions have a library of their own.
  private static final SymbolLookup PTHREAD =
      Linker.nativeLinker()
          .defaultLookup()
          .or(name -> SymbolLookup.libraryLookup("libpthread.so.0", Arena.global()).find(name));
  private static final Call ATTR_INIT = Call.of("pthread_mutexattr_init", ADDRESS);
  private static final Call SET_SHARED = Call.of("pthread_mutexattr_setpshared", ADDRESS, JAVA_INT);
  private static final Call SET_ROBUST = Call.of("pthread_mutexattr_setrobust", ADDRESS, JAVA_INT);
  private static final Call INIT = Call.of("pthread_mutex_init", ADDRESS, ADDRESS);
  private static final Call LOCK = Call.of("pthread_mutex_lock", ADDRESS);
  private static final Call UNLOCK = Call.of("pthread_mutex_unlock", ADDRESS);

  private final CompletableFuture<Boolean> closing = new CompletableFuture<>();
  private final Thread holder;
  private final long wordOffset;

  /** Returns once the lock is held. The memory must stay mapped until {@link #close} returns. */
  public LivenessLock(MemorySegment mutex) throws IOException {
    var locked = new CompletableFuture<Long>();
    holder =
        Thread.ofPlatform()
            .daemon()
            .name("remora-shm-liveness")
            .inheritInheritableThreadLocals(false)
            .start(() -> hold(mutex, locked));
    try {
      wordOffset = locked.join();
    } catch (CompletionException e) {
      throw new IOException("robust mutexes do not work: " + e.getMessage(), e);
    }
  }

  public static boolean isHeld(long wordAddress) {
    return ((int) Addresses.INT.getVolatile(Addresses.ALL, wordAddress) & FUTEX_TID_MASK) != 0;
  }

  /** Where this C library keeps the futex word within the mutex. */
  public long wordOffset() {
    return wordOffset;
  }

  private void hold(MemorySegment mutex, CompletableFuture<Long> locked) {
    try {
      locked.complete(lock(mutex));
    } catch (RuntimeException | Error e) {
      locked.completeExceptionally(e);
      return;
    }
    closing.join(); // Ignores interrupts, or peers would see this process as dead.
    UNLOCK.run(mutex);
  }

  private static long lock(MemorySegment mutex) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attributes = arena.allocate(JAVA_LONG, 2);
      ATTR_INIT.run(attributes);
      SET_SHARED.run(attributes, PTHREAD_PROCESS_SHARED);
      SET_ROBUST.run(attributes, PTHREAD_MUTEX_ROBUST);
      INIT.run(mutex, attributes);
      MemorySegment unlocked = arena.allocate(mutex.byteSize()).copyFrom(mutex);
      LOCK.run(mutex);
      // The mutex is opaque, but the first word that locking changes is the futex.
      return mutex.mismatch(unlocked) & -JAVA_INT.byteSize();
    }
  }

  @Override
  public void close() {
    closing.complete(true);
    Threads.join(holder);
  }

  /** A function that returns zero or an error number. */
  private record Call(String name, MethodHandle handle) {
    static Call of(String name, MemoryLayout... parameters) {
      return new Call(
          name, Downcalls.of(PTHREAD, name, FunctionDescriptor.of(JAVA_INT, parameters)));
    }

    void run(Object... arguments) {
      int error;
      try {
        error = (int) handle.invokeWithArguments(arguments);
      } catch (Throwable thrown) {
        throw Downcalls.unchecked(thrown);
      }
      if (error != 0) {
        throw new IllegalStateException(name + " failed: " + Errno.describe(error));
      }
    }
  }
}
