package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.ffi.Errno;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.Threads;
import dev.remora.internal.transport.TransportException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A device's pipe, and the thread that reads it. Peers write the number of a {@link Bell} there to
 * wake its owner. The thread also watches the peers' pipes, which report an error once their device
 * has closed or its process has died. Thread-safe.
 */
final class Waiter {
  /** The number of no bell. It stands for the device's own pipe. */
  private static final long OWN = 0;

  /** The least that a full pipe holds. */
  private static final int READ_BYTES = 4096;

  private static final System.Logger LOG = System.getLogger(ShmDevice.class.getName());

  private final Map<Long, Bell> bells = new ConcurrentHashMap<>();
  private final AtomicLong lastNumber = new AtomicLong(OWN);
  private final int epoll;
  private final int readEnd;
  private final int writeEnd;
  private final long inode;
  private final Thread thread;
  private volatile boolean closed;

  private Waiter(Deque<Integer> opened) throws IOException {
    epoll = Libc.epollCreate();
    opened.push(epoll);
    int[] ends = Libc.pipe();
    readEnd = ends[0];
    writeEnd = ends[1];
    opened.push(readEnd);
    opened.push(writeEnd);
    inode = Descriptors.inodeOf(readEnd);
    Libc.epollAdd(epoll, readEnd, EpollEvent.IN, OWN);
    thread =
        Thread.ofPlatform()
            .daemon()
            .name("remora-shm-waiter")
            .inheritInheritableThreadLocals(false)
            .unstarted(this::run);
  }

  static Waiter start() {
    Deque<Integer> opened = new ArrayDeque<>();
    try {
      var waiter = new Waiter(opened);
      waiter.thread.start();
      return waiter;
    } catch (IOException e) {
      opened.forEach(Libc::close);
      throw new TransportException(
          Fault.TRANSPORT_ERROR,
          "shared memory cannot serve inboxes: " + e.getMessage() + "; see ulimit -n",
          e);
    }
  }

  /** Reserves a number, which costs nothing if it is never connected. */
  Bell.Address newAddress() {
    return new Bell.Address(readEnd, inode, lastNumber.incrementAndGet());
  }

  /** Makes the bell that has the address {@code own}, and rings the one at {@code peer}. */
  synchronized Bell connect(Bell.Address own, int pid, Bell.Address peer) throws IOException {
    if (closed) {
      throw ShmDevice.shutDown();
    }
    int fd =
        Descriptors.open(
            pid, peer.fd(), "pipe:[" + peer.inode() + "]", Libc.O_WRONLY | Libc.O_NONBLOCK);
    var bell = new Bell(fd, peer.number(), () -> bells.remove(own.number()));
    bells.put(own.number(), bell);
    try {
      // An error is reported without being asked for.
      Libc.epollAdd(epoll, fd, EpollEvent.ONESHOT, own.number());
    } catch (IOException e) {
      bell.close();
      throw e;
    }
    return bell;
  }

  /** Ends the thread. Every bell, here and at the peers, then says that the other side has gone. */
  void close() {
    synchronized (this) {
      closed = true;
    }
    try (Arena arena = Arena.ofConfined()) {
      PipeCalls.write(writeEnd, arena.allocateFrom(JAVA_LONG, OWN));
    }
    Threads.join(thread);
    Libc.close(epoll);
    Libc.close(writeEnd);
    Libc.close(readEnd);
    bells.values().forEach(bell -> tell(bell, Bell::onCutOff));
  }

  private void run() {
    try (Arena arena = Arena.ofConfined()) {
      EpollEvent event = EpollEvent.allocate(arena);
      MemorySegment errno = Errno.newState(arena);
      MemorySegment numbers = arena.allocate(READ_BYTES, Long.BYTES);
      while (!closed) {
        if (PipeCalls.await(epoll, event, errno) > 0) {
          onEvent(event.data(), numbers);
        } else if (Errno.of(errno) != Errno.EINTR) {
          LOG.log(
              Level.ERROR,
              "shared memory has stopped serving inboxes: " + Errno.describe(Errno.of(errno)));
          closed = true;
          bells.values().forEach(bell -> tell(bell, Bell::onCutOff));
        }
      }
    }
  }

  private void onEvent(long number, MemorySegment numbers) {
    if (number != OWN) {
      tell(bells.get(number), Bell::onCutOff);
      return;
    }
    long bytes = PipeCalls.read(readEnd, numbers);
    if (bytes == READ_BYTES) {
      // The pipe may have been full, and so have refused a number.
      bells.values().forEach(bell -> tell(bell, Bell::onRung));
      return;
    }
    for (long at = 0; at + Long.BYTES <= bytes; at += Long.BYTES) {
      tell(bells.get(numbers.get(JAVA_LONG, at)), Bell::onRung);
    }
  }

  private static void tell(@Nullable Bell bell, Consumer<Bell> news) {
    try {
      if (bell != null) {
        news.accept(bell);
      }
    } catch (RuntimeException e) {
      LOG.log(Level.ERROR, "a wake-up of the shared-memory transport failed; it serves on", e);
    }
  }
}
