package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.Completions;
import dev.remora.internal.transport.Link;
import dev.remora.internal.transport.Work;
import dev.remora.internal.transport.WorkStatus;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a reliable connection.
 *
 * <p>{@link #progress} reports only successes, and work that never became a request. The first
 * error fails the link. All that is then left is reported by {@link #close}, after the queue pair
 * has been destroyed, when no local byte can change any more.
 */
final class VerbsLink implements Link {
  private static final long NONE = Long.MAX_VALUE;
  private static final int MAX_REFUSED = 16;

  private final Context context;
  private final LinkQueues queues;
  private final SendRing ring;
  private final long chunkBytes;
  private final int mtuBytes;
  private final Deque<Work> outOfRange = new ArrayDeque<>(MAX_REFUSED);
  private final Deque<Work> withoutMemory = new ArrayDeque<>(MAX_REFUSED);
  private @Nullable String failure;
  private boolean errorPolled;
  private boolean closed;

  /** The number of the request whose key or range the peer refused. */
  private long rejected = NONE;

  VerbsLink(Nic nic, LinkQueues queues, ConnectedQueuePair queuePair) {
    this.queues = queues;
    context = nic.context();
    ring = new SendRing(queuePair, nic.queueDepth(), nic.registrations().sink());
    chunkBytes = Math.min(nic.settings().maxChunkBytes(), queuePair.terms().maxMessageBytes());
    mtuBytes = queuePair.terms().mtuBytes();
  }

  @Override
  public String transport() {
    return VerbsDevice.TRANSPORT;
  }

  @Override
  public long chunkBytes() {
    return chunkBytes;
  }

  int mtuBytes() {
    return mtuBytes;
  }

  @Override
  public boolean hasRoom() {
    return failure == null
        && ring.hasRoom()
        && outOfRange.size() + withoutMemory.size() < MAX_REFUSED;
  }

  @Override
  public void post(Work work) {
    // A NIC sees only the sum, which a negative offset or a wrap could bring back into range.
    long base = work.remote().base();
    long offset = work.remoteOffset();
    if (base < 0 || offset < 0 || offset > Long.MAX_VALUE - base - work.length()) {
      outOfRange.add(work);
    } else if (!ring.tryAdd(work)) {
      withoutMemory.add(work);
    }
  }

  @Override
  public int progress(Completions completions) {
    int count = reportRefused(completions);
    if (context.isClosed()) {
      fail("the device has been closed");
    }
    String outage = queues.uptime().end();
    if (outage != null) {
      fail(outage);
    }
    if (failure == null && ring.unsent() > 0) {
      count += ring.unsent();
      int error = ring.ringDoorbell();
      if (error != 0) {
        fail(Calls.describe("ibv_post_send", error));
      }
    }
    return failure == null && !ring.isEmpty() ? count + poll(completions) : count;
  }

  @Override
  public void arm(Runnable wake) {
    String problem = failure == null ? queues.arm(wake) : failure;
    if (problem != null) {
      fail(problem);
      wake.run();
    }
  }

  @Override
  public @Nullable String failure() {
    return failure;
  }

  @Override
  public String state() {
    return failure == null ? queues.queuePair().state() : "ERR";
  }

  @Override
  public void close(Completions completions) {
    if (closed) {
      return;
    }
    closed = true;
    queues.queuePair().halt();
    // Destroying the queue pair may discard completions, and those tell what did finish.
    while (!errorPolled && poll(completions) > 0) {}
    queues.close();
    fail("the link has been closed");
    reportRefused(completions);
    while (!ring.isEmpty()) {
      reportUnfinished(completions);
    }
  }

  private int poll(Completions completions) {
    CompletionQueue queue = queues.completions();
    int count = queue.poll();
    if (count < 0) {
      errorPolled = true;
      fail("ibv_poll_cq failed with " + count);
      return 1;
    }
    for (int i = 0; i < count && !errorPolled; i++) {
      long number = queue.requestId(i);
      int status = queue.status(i);
      if (status == IBV_WC_SUCCESS) {
        reportDoneBefore(number + 1, completions);
      } else {
        errorPolled = true;
        fail("a request ended with " + queue.describe(i));
        // The peer serves requests in order, so its refusal of one confirms those before it.
        if (status == IBV_WC_REM_ACCESS_ERR) {
          rejected = number;
          reportDoneBefore(number, completions);
        }
      }
    }
    return count;
  }

  private void reportDoneBefore(long number, Completions completions) {
    while (ring.oldest() < number) {
      completions.onWork(ring.removeOldest(), WorkStatus.DONE, true);
    }
  }

  private void reportUnfinished(Completions completions) {
    long number = ring.oldest();
    Work work = ring.removeOldest();
    if (number == rejected) {
      // The grant may have been revoked between two packets of the request.
      completions.onWork(work, WorkStatus.STALE, work.length() > mtuBytes);
    } else if (number > rejected || !ring.wasSent(number)) {
      completions.onWork(work, WorkStatus.NOT_RUN, false);
    } else {
      completions.onWork(work, WorkStatus.LOST, true);
    }
  }

  private int reportRefused(Completions completions) {
    int count = outOfRange.size() + withoutMemory.size();
    while (!outOfRange.isEmpty()) {
      completions.onWork(outOfRange.remove(), WorkStatus.DENIED, false);
    }
    while (!withoutMemory.isEmpty()) {
      completions.onWork(withoutMemory.remove(), WorkStatus.BAD_MEMORY, false);
    }
    return count;
  }

  private void fail(String why) {
    if (failure == null) {
      failure = why;
    }
  }
}
