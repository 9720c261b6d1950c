package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.EFD_CLOEXEC;
import static dev.remora.internal.verbs.raw.Constants.EPOLLIN;
import static dev.remora.internal.verbs.raw.Constants.EPOLLONESHOT;
import static dev.remora.internal.verbs.raw.Constants.EPOLL_CLOEXEC;
import static dev.remora.internal.verbs.raw.Constants.EPOLL_CTL_ADD;
import static dev.remora.internal.verbs.raw.Constants.EPOLL_CTL_DEL;
import static dev.remora.internal.verbs.raw.Constants.EPOLL_CTL_MOD;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Threads;
import dev.remora.internal.verbs.raw.EpollEvent;
import dev.remora.internal.verbs.raw.Libc;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The one thread of a device. It sleeps until a watched file is readable, and says so. */
final class Waiter extends Resource {
  private static final long STOP_ID = 0;
  private static final int BATCH = 64;

  private final int epoll;
  private final int stopSignal;
  private final Thread thread;
  private final Map<Long, Watch> watches = new ConcurrentHashMap<>();

  // Ids are not reused, as descriptors are, so a late event cannot disarm a newer watch.
  private final AtomicLong lastId = new AtomicLong(STOP_ID);
  private volatile boolean stopping;

  Waiter(String deviceName) {
    epoll = Calls.system("epoll_create1", errno -> Libc.epollCreate(errno, EPOLL_CLOEXEC));
    int signal = -1;
    try (Arena arena = Arena.ofConfined()) {
      signal = Calls.system("eventfd", errno -> Libc.eventfd(errno, 0, EFD_CLOEXEC));
      add(signal, event(arena, STOP_ID));
    } catch (TransportException e) {
      if (signal >= 0) {
        Libc.close(signal);
      }
      Libc.close(epoll);
      throw e;
    }
    stopSignal = signal;
    thread =
        Thread.ofPlatform().daemon().name("remora-verbs-waiter-" + deviceName).start(this::run);
  }

  /** The watch must be closed before the file is. */
  Watch watch(int fd) {
    long id = lastId.incrementAndGet();
    MemorySegment event = event(Arena.ofAuto(), id);
    add(fd, event);
    Watch watch = new Watch(id, fd, event);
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
    Libc.eventfdWrite(stopSignal, 1);
    Threads.join(thread);
    Libc.close(stopSignal);
    Libc.close(epoll);
  }

  private static MemorySegment event(Arena arena, long id) {
    MemorySegment event = EpollEvent.TYPE.allocate(arena);
    EpollEvent.EVENTS.set(event, EPOLLIN | EPOLLONESHOT);
    EpollEvent.setData(event, id);
    return event;
  }

  private void add(int fd, MemorySegment event) {
    Calls.system(
        "epoll_ctl(EPOLL_CTL_ADD)",
        errno -> Libc.epollCtl(errno, epoll, EPOLL_CTL_ADD, fd, event.address()));
  }

  private void run() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      MemorySegment events = EpollEvent.TYPE.allocate(arena, BATCH);
      while (!stopping) {
        int count = Libc.epollWait(errno, epoll, events, BATCH, -1);
        if (count < 0 && Errno.of(errno) != Errno.EINTR) {
          Calls.warnIfFailed("epoll_wait", Errno.of(errno));
          return;
        }
        for (int i = 0; i < count; i++) {
          Watch watch = watches.get(EpollEvent.data(events.asSlice(i * EpollEvent.TYPE.size())));
          if (watch != null) {
            watch.fire();
          }
        }
      }
    }
  }

  /** One file, reported once for each time that it is armed. It has one owner. */
  public final class Watch extends Resource {
    private final long id;
    private final int fd;
    private final MemorySegment event;
    private volatile Runnable wake = () -> {};
    private volatile boolean armed;

    private Watch(long id, int fd, MemorySegment event) {
      super(Waiter.this);
      this.id = id;
      this.fd = fd;
      this.event = event;
    }

    /** Sets what the next report runs, and tells whether one is still to come. */
    public boolean redirect(Runnable newWake) {
      wake = newWake;
      return armed;
    }

    /** Asks for one report; false if the kernel refused. */
    boolean arm() {
      armed = true;
      return Libc.epollCtl(epoll, EPOLL_CTL_MOD, fd, event.address()) == 0;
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
      Libc.epollCtl(epoll, EPOLL_CTL_DEL, fd, event.address());
    }
  }
}
