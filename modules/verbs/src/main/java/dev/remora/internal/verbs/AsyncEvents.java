package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.F_SETFL;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_CQ_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_DEVICE_FATAL;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_QP_LAST_WQE_REACHED;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_SRQ_ERR;
import static dev.remora.internal.verbs.raw.Constants.O_NONBLOCK;

import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.verbs.raw.EventVerbs;
import dev.remora.internal.verbs.raw.IbvAsyncEvent;
import dev.remora.internal.verbs.raw.IbvContext;
import dev.remora.internal.verbs.raw.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The file through which a device tells what has happened to it. Reading it never blocks. */
final class AsyncEvents extends Resource {
  /** One event. The port means something only if the type is about a port. */
  record Event(int type, int port, String text) {}

  /** A storm of events must not keep the device's owner from its other work. */
  private static final int BATCH = 64;

  private final Context context;
  private final Waiter.Watch watch;
  private final Map<Long, Consumer<Event>> listeners = new ConcurrentHashMap<>();

  AsyncEvents(Context context, Waiter waiter) {
    int fd = IbvContext.ASYNC_FD.get(IbvContext.TYPE.at(context.address()));
    Calls.system("fcntl(O_NONBLOCK)", errno -> Libc.fcntl(errno, fd, F_SETFL, O_NONBLOCK));
    Waiter.Watch made = waiter.watch(fd);
    super(context);
    this.context = context;
    watch = made;
  }

  /** Has {@code wake} run when an event waits, once for this call and once for each re-arming. */
  void watch(Runnable wake) {
    watch.redirect(wake);
    rearm();
  }

  void rearm() {
    if (!watch.arm()) {
      Calls.LOG.log(
          System.Logger.Level.WARNING,
          "epoll_ctl(EPOLL_CTL_MOD) failed, so events of " + context.name() + " go unnoticed");
    }
  }

  /**
   * Has the device's owner run {@code listener} for the events of one queue. Any thread may ask.
   */
  void listen(long queue, Consumer<Event> listener) {
    listeners.put(queue, listener);
  }

  /** To be called before the queue is destroyed. */
  void forget(long queue) {
    listeners.remove(queue);
  }

  /** Passes on an event, if it is of a type that listeners need. */
  void tell(long queue, Event event) {
    int type = event.type();
    Consumer<Event> listener = listeners.get(queue);
    if (listener != null
        && (type == IBV_EVENT_CQ_ERR
            || type == IBV_EVENT_SRQ_ERR
            || type == IBV_EVENT_QP_LAST_WQE_REACHED)) {
      listener.accept(event);
    }
  }

  /** Takes some events. Each is acknowledged at once, or its queue pair could never be freed. */
  List<Event> take() {
    List<Event> events = new ArrayList<>();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      MemorySegment event = IbvAsyncEvent.TYPE.allocate(arena);
      while (events.size() < BATCH) {
        if (EventVerbs.getAsyncEvent(errno, context.address(), event) != 0) {
          int error = Errno.of(errno);
          // The file of a removed device stays readable, and gives errors for ever.
          if (error != Errno.EAGAIN && error != Errno.EINTR) {
            events.add(
                new Event(IBV_EVENT_DEVICE_FATAL, 0, Calls.describe("ibv_get_async_event", error)));
          }
          break;
        }
        int type = IbvAsyncEvent.EVENT_TYPE.get(event);
        int port = IbvAsyncEvent.PORT_NUM.get(event);
        events.add(new Event(type, port, Libc.string(EventVerbs.eventTypeText(type))));
        // Until the acknowledgement, no other queue can get this address.
        tell(IbvAsyncEvent.QUEUE.get(event), events.getLast());
        EventVerbs.ackAsyncEvent(event);
      }
    }
    return events;
  }

  @Override
  void destroy() {
    watch.close();
  }
}
