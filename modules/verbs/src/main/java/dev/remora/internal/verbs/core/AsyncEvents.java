package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_DEVICE_FATAL;

import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.verbs.raw.EventVerbs;
import dev.remora.internal.verbs.raw.IbvAsyncEvent;
import dev.remora.internal.verbs.raw.IbvContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A device's file of async events. Reading it never blocks. */
public final class AsyncEvents extends Resource {
  /** One event. {@code port} is valid only for port events. */
  public record Event(int type, int port, String text) {}

  /** A storm of events must not keep the device's owner from its other jobs. */
  private static final int BATCH = 64;

  private final Context context;
  private final Waiter.Watch watch;

  AsyncEvents(Context context, Waiter waiter) {
    int fd = IbvContext.ASYNC_FD.get(IbvContext.TYPE.at(context.address()));
    Calls.setNonBlocking(fd);
    Waiter.Watch made = waiter.watch(fd);
    super(context);
    this.context = context;
    watch = made;
  }

  /** Has {@code wake} run when an event waits, once for this call and once for each re-arming. */
  public void watch(Runnable wake) {
    watch.redirect(wake);
    rearm();
  }

  public void rearm() {
    if (!watch.arm()) {
      Calls.LOG.log(
          System.Logger.Level.WARNING,
          "epoll_ctl(EPOLL_CTL_MOD) failed, so events of " + context.name() + " go unnoticed");
    }
  }

  /** Takes some events. Each is acknowledged at once, or its queue pair could never be freed. */
  public List<Event> take() {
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

        EventVerbs.ackAsyncEvent(event);
      }
    }
    return events;
  }

  @Override
  protected void destroy() {
    watch.close();
  }
}
