package dev.remora.internal.shm.control;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Epoll;
import dev.remora.internal.transport.os.EpollEvent;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.transport.os.Threads;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A device's pipe, and the thread that reads it. Peers write the number of a {@link Bell} there to
 * wake its owner. The thread also watches the peers' pipes, which report an error once their device
 * has closed or its process has died, and the processes whose memory links have mapped.
 * Thread-safe.
 */
public final class Waiter {
  /** The epoll number of the device's own pipe. No bell has it. */
  private static final long OWN = 0;

  /** A pipe's smallest capacity. */
  private static final int READ_BYTES = 4096;

  /** How often links check their peer where the kernel cannot report its exit. */
  private static final long POLL_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final System.Logger LOG = System.getLogger("dev.remora.internal.shm.ShmDevice");

  private final Map<Long, Bell> bells = new ConcurrentHashMap<>();
  private final Map<Long, ExitWatch> watches = new ConcurrentHashMap<>();
  private final Set<Long> polled = ConcurrentHashMap.newKeySet();
  private final AtomicLong lastNumber = new AtomicLong(OWN);
  private final Epoll epoll;
  private final int readEnd;
  private final int writeEnd;
  private final long inode;
  private final Thread thread;
  private volatile boolean closed;

  private Waiter(Deque<Integer> opened) throws IOException {
    epoll = Epoll.create();
    opened.push(epoll.fd());
    int[] ends = Libc.pipe();
    readEnd = ends[0];
    writeEnd = ends[1];
    opened.push(readEnd);
    opened.push(writeEnd);
    inode = Descriptors.inodeOf(readEnd);
    epoll.add(readEnd, EpollEvent.IN, OWN);
    thread =
        Thread.ofPlatform()
            .daemon()
            .name("remora-shm-waiter")
            .inheritInheritableThreadLocals(false)
            .unstarted(this::run);
  }

  public static Waiter start() {
    Deque<Integer> opened = new ArrayDeque<>();
    try {
      var waiter = new Waiter(opened);
      waiter.thread.start();
      return waiter;
    } catch (IOException e) {
      opened.forEach(Libc::close);
      throw new TransportException(
          Fault.TRANSPORT_ERROR,
          "shared memory cannot wait for its peers: " + e.getMessage() + "; see ulimit -n",
          e);
    }
  }

  /** Reserves a number, which costs nothing if it is never connected. */
  public Bell.Address newAddress() {
    return new Bell.Address(readEnd, inode, lastNumber.incrementAndGet());
  }

  /** Makes the bell that has the address {@code own}, and rings the one at {@code peer}. */
  public synchronized Bell connect(Bell.Address own, int pid, Bell.Address peer)
      throws IOException {
    if (closed) {
      throw Shm.shutDown();
    }
    int fd =
        Descriptors.open(
            pid, peer.fd(), "pipe:[" + peer.inode() + "]", Libc.O_WRONLY | Libc.O_NONBLOCK);
    var bell = new Bell(fd, peer.number(), () -> bells.remove(own.number()));
    bells.put(own.number(), bell);
    try {
      // An error is reported without being asked for.
      epoll.add(fd, EpollEvent.ONESHOT, own.number());
    } catch (IOException e) {
      bell.close();
      throw e;
    }
    return bell;
  }

  /**
   * Watches a process. The caller must then check that its peer still lives, since a dead peer's
   * pid may name another process.
   */
  public synchronized ExitWatch watchExit(int pid) {
    if (closed) {
      throw Shm.shutDown();
    }
    long number = lastNumber.incrementAndGet();
    int fd = -1;
    try {
      fd = Libc.pidfdOpen(pid);
      epoll.add(fd, EpollEvent.IN | EpollEvent.ONESHOT, number);
    } catch (IOException oldKernelOrSeccomp) {
      polled.add(number);
      wakeThread();
    }
    int opened = fd;
    var watch =
        new ExitWatch(
            () -> {
              watches.remove(number);
              polled.remove(number);
              if (opened >= 0) {
                Libc.close(opened);
              }
            });
    watches.put(number, watch);
    return watch;
  }

  private void wakeThread() {
    Libc.writeLong(writeEnd, OWN);
  }

  /** Ends the thread. Every bell, here and at the peers, then says that the other side has gone. */
  public void close() {
    synchronized (this) {
      closed = true;
    }
    wakeThread();
    Threads.join(thread);
    epoll.close();
    Libc.close(writeEnd);
    Libc.close(readEnd);
    bells.values().forEach(bell -> tell(bell, Bell::onCutOff));
  }

  private void run() {
    try (Arena arena = Arena.ofConfined()) {
      EpollEvent event = EpollEvent.allocate(arena, 1);
      MemorySegment errno = Errno.newState(arena);
      MemorySegment numbers = arena.allocate(READ_BYTES, Long.BYTES);
      long pollAt = System.nanoTime();
      while (!closed) {
        if (pollAt - System.nanoTime() <= 0) {
          polled.forEach(number -> tell(watches.get(number), ExitWatch::onExit));
          pollAt = System.nanoTime() + POLL_NANOS;
        }
        int millis = polled.isEmpty() ? -1 : (int) TimeUnit.NANOSECONDS.toMillis(POLL_NANOS);
        if (epoll.await(event, millis, errno) > 0) {
          onEvent(event.data(0), numbers);
        }
      }
    } catch (IOException e) {
      LOG.log(Level.ERROR, "shared memory can no longer wait for its peers: " + e.getMessage());
      closed = true;
      bells.values().forEach(bell -> tell(bell, Bell::onCutOff));
    }
  }

  private void onEvent(long number, MemorySegment numbers) {
    if (number != OWN) {
      tell(bells.get(number), Bell::onCutOff);
      tell(watches.get(number), ExitWatch::onExit);
      return;
    }
    long bytes = Libc.read(readEnd, numbers);
    if (bytes == READ_BYTES) {
      // The pipe may have been full, and so have refused a number.
      bells.values().forEach(bell -> tell(bell, Bell::onRung));
      return;
    }
    for (long at = 0; at + Long.BYTES <= bytes; at += Long.BYTES) {
      tell(bells.get(numbers.get(JAVA_LONG, at)), Bell::onRung);
    }
  }

  private static <T> void tell(@Nullable T sleeper, Consumer<T> event) {
    try {
      if (sleeper != null) {
        event.accept(sleeper);
      }
    } catch (RuntimeException e) {
      LOG.log(
          Level.ERROR,
          "a wake-up of the shared-memory transport failed; later ones are still delivered",
          e);
    }
  }
}
