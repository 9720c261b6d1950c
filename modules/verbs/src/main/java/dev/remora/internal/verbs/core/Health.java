package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_CQ_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_DEVICE_FATAL;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_LID_CHANGE;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_PKEY_CHANGE;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_PORT_ACTIVE;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_PORT_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_QP_FATAL;
import static dev.remora.internal.verbs.raw.Constants.IBV_EVENT_QP_REQ_ERR;

import org.jspecify.annotations.Nullable;

/**
 * Fails a device's links and channels when async events report an outage. It belongs to the
 * device's owner.
 *
 * <p>It does not record whether the port is down. Each new connection asks the port itself, so a
 * missed event cannot leave a working port unused.
 */
public final class Health {
  /** The time between two outages. A link lasts no longer than the one in which it was dialled. */
  public static final class Uptime {
    private volatile @Nullable String end;

    /** The outage that ended this period, or null while it lasts. Any thread may ask. */
    public @Nullable String end() {
      return end;
    }
  }

  private final String device;
  private final int port;
  private final Runnable wakeLinks;
  private Uptime uptime = new Uptime();
  private volatile @Nullable String fatal;
  private boolean closed;

  Health(String device, int port, Runnable wakeLinks) {
    this.device = device;
    this.port = port;
    this.wakeLinks = wakeLinks;
  }

  public Uptime uptime() {
    return uptime;
  }

  /** Why the device will never work again, or null. Any thread may ask. */
  public @Nullable String fatal() {
    return fatal;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Fails the links and channels that are still open. */
  void onClose() {
    if (!closed) {
      closed = true;
      endUptime("the device has been closed");
    }
  }

  /** Acts on an event, and returns a line for the log if the operator should know of it. */
  public @Nullable String onEvent(AsyncEvents.Event event) {
    if (fatal != null) {
      return null;
    }
    boolean ourPort = event.port() == port;
    return switch (event.type()) {
      case IBV_EVENT_DEVICE_FATAL -> onFatal(event.text());
      case IBV_EVENT_PORT_ERR -> ourPort ? onPortDown() : null;
      case IBV_EVENT_PORT_ACTIVE -> ourPort ? portName() + " is active again" : null;
      case IBV_EVENT_LID_CHANGE, IBV_EVENT_PKEY_CHANGE ->
          ourPort ? portName() + " reports: " + event.text() : null;
      case IBV_EVENT_CQ_ERR, IBV_EVENT_QP_FATAL, IBV_EVENT_QP_REQ_ERR ->
          device + " reports an error on one connection: " + event.text();
      // Among these is the access error that every stale handle causes, and its user is told of.
      default -> null;
    };
  }

  private String onPortDown() {
    String why = portName() + " went down";
    endUptime(why);
    uptime = new Uptime();
    return why + "; its connections have failed, and new ones are refused until it is active";
  }

  private String onFatal(String cause) {
    String why =
        "the device %s has failed (%s); see the kernel's log, and restart this node once it works"
            .formatted(device, cause);
    fatal = why;
    endUptime(why);
    return why;
  }

  private void endUptime(String why) {
    uptime.end = why;
    wakeLinks.run();
  }

  private String portName() {
    return "port " + port + " of " + device;
  }
}
