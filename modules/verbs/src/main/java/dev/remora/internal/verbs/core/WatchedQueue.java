package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import org.jspecify.annotations.Nullable;

/** A completion queue whose owner can sleep until a completion arrives. */
public record WatchedQueue(
    CompletionChannel channel, Waiter.Watch watch, CompletionQueue completions) {
  /** Leaves it to {@code undo} to free the parts if the caller then fails. */
  public static WatchedQueue create(Nic nic, int entries, Undo undo) {
    CompletionChannel channel = undo.add(CompletionChannel.create(nic.context()));
    Waiter.Watch watch = undo.add(nic.waiter().watch(channel.fd()));
    return new WatchedQueue(
        channel, watch, undo.add(new CompletionQueue(nic.context(), entries, channel)));
  }

  /** Has {@code wake} run when the next completion arrives. Returns what went wrong, or null. */
  public @Nullable String arm(Runnable wake) {
    return arm(wake, completions);
  }

  /** As {@link #arm(Runnable)}, for a queue that is read through {@code reader}. */
  public @Nullable String arm(Runnable wake, CompletionSource reader) {
    if (watch.redirect(wake)) {
      return null;
    }
    if (channel.takeEvent()) {
      reader.onEvent();
    }
    int error = reader.requestEvent();
    if (error != 0) {
      return Calls.describe("ibv_req_notify_cq", error);
    }
    return watch.arm() ? null : "epoll_ctl(EPOLL_CTL_MOD) failed on the completion channel";
  }

  /** Arms the queue, and returns whether its one request has succeeded. Throws if that failed. */
  public boolean pollOne(Runnable wake) {
    String problem = arm(wake);
    int count = completions.poll();
    if (count > 0) {
      problem = completions.status(0) == IBV_WC_SUCCESS ? null : completions.describe(0);
    } else if (count < 0) {
      problem = "ibv_poll_cq failed with " + count;
    }
    if (problem != null) {
      throw new TransportException(Fault.UNREACHABLE, problem);
    }
    return count > 0;
  }

  public void close() {
    completions.close();
    watch.close();
    channel.close();
  }
}
