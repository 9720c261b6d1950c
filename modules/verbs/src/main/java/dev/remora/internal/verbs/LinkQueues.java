package dev.remora.internal.verbs;

import org.jspecify.annotations.Nullable;

/** The native objects of one link. */
record LinkQueues(
    CompletionChannel channel,
    Waiter.Watch watch,
    CompletionQueue completions,
    QueuePair queuePair,
    Health.Uptime uptime) {
  /** Makes them, and leaves it to {@code undo} to free them if the caller then fails. */
  static LinkQueues create(Nic nic, Undo undo) {
    CompletionChannel channel = undo.add(CompletionChannel.create(nic.context()));
    Waiter.Watch watch = undo.add(nic.waiter().watch(channel.fd()));
    var completions = undo.add(new CompletionQueue(nic.context(), nic.queueDepth(), channel));
    QueuePair queuePair =
        undo.add(
            QueuePair.create(
                nic.domain(), completions, nic.queueDepth(), nic.settings().maxInlineBytes()));
    return new LinkQueues(channel, watch, completions, queuePair, nic.health().uptime());
  }

  /** Has {@code wake} run when the next completion arrives. Returns what went wrong, or null. */
  @Nullable String arm(Runnable wake) {
    boolean armed = watch.redirect(wake);
    // Read after the redirection, so that an outage is either seen here or runs the new wake-up.
    String outage = uptime.end();
    if (armed || outage != null) {
      return outage;
    }
    channel.takeEvent();
    int error = completions.requestEvent();
    if (error != 0) {
      return Calls.describe("ibv_req_notify_cq", error);
    }
    return watch.arm() ? null : "epoll_ctl(EPOLL_CTL_MOD) failed on the completion channel";
  }

  /** Once this returns, the NIC touches no memory for the link. */
  void close() {
    queuePair.close();
    completions.close();
    watch.close();
    channel.close();
  }
}
