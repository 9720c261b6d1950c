package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.os.Epoll;
import dev.remora.internal.transport.os.EpollEvent;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.transport.os.Threads;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A device's one thread. It waits in epoll, and runs the wake-up of each file that turns readable.
 */
final class Waiter extends Resource {
  private static final long STOP_ID = 0;
  private static final int BATCH = 64;
  private static final int ONCE_READABLE = EpollEvent.IN | EpollEvent.ONESHOT;

  private final Epoll epoll;
  private final int stopSignal;
  private final Thread thread;
  private final Map<Long, Watch> watches = new ConcurrentHashMap<>();

  // Ids are not reused, as descriptors are, so a late event cannot disarm a newer watch.
  private final AtomicLong lastId = new AtomicLong(STOP_ID);
  private volatile boolean stopping;

  Waiter(String deviceName) {
    Epoll made = null;
    int signal = -1;
    try {
      made = Epoll.create();
      signal = Libc.eventfd();
      made.add(signal, ONCE_READABLE, STOP_ID);
    } catch (IOException e) {
      if (signal >= 0) {
        Libc.close(signal);
      }
      if (made != null) {
        made.close();
      }
      throw Calls.failure(e);
    }
    epoll = made;
    stopSignal = signal;
    thread =
        Thread.ofPlatform().daemon().name("remora-verbs-waiter-" + deviceName).start(this::run);
  }

  /** The watch must be closed before the file is. */
  Watch watch(int fd) {
    long id = lastId.incrementAndGet();
    try {
      epoll.add(fd, ONCE_READABLE, id);
    } catch (IOException e) {
      throw Calls.failure(e);
    }
    Watch watch = new Watch(id, fd);
    watches.put(id, watch);
    return watch;
  }

  /** Runs the wake-up of every watch on the caller's thread. Those that are armed stay so. */
  void wakeAll() {
    watches.values().forEach(Watch::runWake);
  }

  @Override
  protected void destroy() {
    stopping = true;
    Libc.writeLong(stopSignal, 1);
    Threads.join(thread);
    Libc.close(stopSignal);
    epoll.close();
  }

  private void run() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      EpollEvent events = EpollEvent.allocate(arena, BATCH);
      while (!stopping) {
        int count = epoll.await(events, -1, errno);
        for (int i = 0; i < count; i++) {
          Watch watch = watches.get(events.data(i));
          if (watch != null) {
            watch.fire();
          }
        }
      }
    } catch (IOException e) {
      Calls.LOG.log(Level.WARNING, "completion events go unnoticed from now on", e);
    }
  }

  /** A one-shot watch on one file. It has one owner. */
  public final class Watch extends Resource {
    private final long id;
    private final int fd;
    private final EpollEvent event;
    private volatile Runnable wake = () -> {};
    private volatile boolean armed;

    private Watch(long id, int fd) {
      super(Waiter.this);
      this.id = id;
      this.fd = fd;
      event = EpollEvent.of(Arena.ofAuto(), ONCE_READABLE, id);
    }

    /** Replaces the wake-up, and returns whether the watch is still armed. */
    public boolean redirect(Runnable newWake) {
      wake = newWake;
      return armed;
    }

    /** Has the wake-up run once, when the file is readable. False if the kernel refused. */
    boolean arm() {
      armed = true;
      return epoll.modify(fd, event);
    }

    private void fire() {
      armed = false;
      runWake();
    }

    private void runWake() {
      try {
        wake.run();
      } catch (RuntimeException e) {
        Calls.LOG.log(Level.WARNING, "a wake-up failed", e);
      }
    }

    @Override
    protected void destroy() {
      watches.remove(id);
      epoll.remove(fd);
    }
  }
}
