package dev.remora.internal.verbs.rc;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.verbs.core.Health;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The completion queues of a device's pollers. It belongs to the device's owner. */
public final class PollerQueues implements LinkQueues.Factory {
  /** A poller's first queue has room for this many send queues, and each later one doubles that. */
  private static final int FIRST_MEMBERS = 8;

  private static final int MAX_ENTRIES = 1 << 16;

  /**
   * With this, libmlx5 aborts if one thread destroys a queue pair while another polls its
   * completion queue.
   */
  private static final boolean SHARING_IS_UNSAFE =
      "1".equals(System.getenv("MLX5_SINGLE_THREADED"));

  private final Nic nic;
  private final Map<Integer, List<SharedCompletionQueue>> byPoller = new HashMap<>();

  public PollerQueues(Nic nic) {
    this.nic = nic;
  }

  @Override
  public LinkQueues create(int poller, Undo undo) {
    SharedCompletionQueue.Member member = undo.add(join(poller, nic.queueDepth()));
    QueuePair queuePair = undo.add(QueuePair.create(nic.domain(), member.queue(), nic.linkShape()));
    return LinkQueues.of(nic, queuePair, member, RequestChain::new, undo);
  }

  private SharedCompletionQueue.Member join(int poller, int entries) {
    Health.Uptime uptime = nic.health().uptime();
    int members = 0;
    for (SharedCompletionQueue queue : byPoller.getOrDefault(poller, List.of())) {
      SharedCompletionQueue.Member member =
          SHARING_IS_UNSAFE ? null : queue.tryJoin(entries, uptime);
      if (member != null) {
        return member;
      }
      members += queue.openMembers();
    }
    long wanted =
        SHARING_IS_UNSAFE
            ? entries
            : (long) entries
                * Math.clamp(members, FIRST_MEMBERS, SharedCompletionQueue.MAX_MEMBERS);
    int most = Math.max(entries, Math.min(MAX_ENTRIES, nic.limits().completions()));
    var queue =
        new SharedCompletionQueue(
            nic, (int) Math.min(wanted, most), () -> nic.tasks().submit(() -> closeUnused(poller)));
    byPoller.computeIfAbsent(poller, _ -> new ArrayList<>()).add(queue);
    return requireNonNull(queue.tryJoin(entries, uptime));
  }

  private void closeUnused(int poller) {
    List<SharedCompletionQueue> queues = byPoller.get(poller);
    if (queues != null) {
      var unused = queues.stream().filter(queue -> queue.openMembers() == 0).toList();
      unused.forEach(SharedCompletionQueue::close);
      queues.removeAll(unused);
      if (queues.isEmpty()) {
        byPoller.remove(poller);
      }
    }
  }
}
