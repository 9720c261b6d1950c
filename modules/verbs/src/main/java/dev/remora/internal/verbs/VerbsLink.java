package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a reliable connection.
 *
 * <p>{@link #progress} reports only successes, and work that never became a request. The first
 * error fails the link. All that is then left is reported by {@link #close}, after the queue pair
 * has been destroyed, when no local byte can change any more.
 */
final class VerbsLink implements Link {
  private final Context context;
  private final Provider provider;
  private final LinkQueues queues;
  private final RequestWriter requests;
  private final SendRing ring;
  private final long chunkBytes;
  private final int mtuBytes;
  private final long maxSendBytes;
  private final Abilities abilities;
  private final Reports reports = new Reports();
  private boolean lastWasRefused;
  private @Nullable String failure;
  private boolean errorPolled;
  private boolean closed;
  private @Nullable Rejection rejection;

  /** {@code inboxBytes} is the longest message of the inbox at the other end, if there is one. */
  VerbsLink(Nic nic, LinkQueues queues, ConnectedQueuePair queuePair, int inboxBytes) {
    this.queues = queues;
    context = nic.context();
    provider = nic.provider();
    requests = queues.requests(queuePair);
    ring =
        new SendRing(
            requests,
            queuePair.queuePair().shape().depth(),
            nic.registrations().sink(),
            queues.results());
    chunkBytes = Math.min(nic.settings().maxChunkBytes(), queuePair.terms().maxMessageBytes());
    mtuBytes = queuePair.terms().mtuBytes();
    maxSendBytes = Math.min(inboxBytes, queuePair.terms().maxMessageBytes());
    Abilities.Atomics atomics =
        nic.limits().atomics() ? Abilities.Atomics.NIC : Abilities.Atomics.NONE;
    abilities = new Abilities(queuePair.queuePair().shape().ranges(), 1, atomics, true, true, true);
  }

  @Override
  public String transport() {
    return VerbsDevice.TRANSPORT;
  }

  @Override
  public long chunkBytes() {
    return chunkBytes;
  }

  @Override
  public Abilities abilities() {
    return abilities;
  }

  /** Runs a {@link Probe}, which must end before the first work is posted. */
  CompletionStage<@Nullable String> probe() {
    return Probe.send(queues, requests);
  }

  int mtuBytes() {
    return mtuBytes;
  }

  /** Whether {@link #progress} has work yet to report. */
  boolean isBusy() {
    return failure == null && !(ring.isEmpty() && reports.isEmpty());
  }

  @Override
  public boolean hasRoom() {
    return failure == null && ring.hasRoom() && reports.hasRoom();
  }

  @Override
  public void post(Chunk chunk) {
    ChunkStatus refusal = chunk.isFenced() && lastWasRefused ? ChunkStatus.NOT_RUN : check(chunk);
    if (refusal == null && !ring.tryAdd(chunk)) {
      refusal = ChunkStatus.BAD_MEMORY;
    }
    lastWasRefused = refusal != null;
    if (refusal != null) {
      reports.refuse(chunk, refusal, ring.next());
    }
  }

  @Override
  public int progress(Completions completions) {
    int count = 0;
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
    if (failure == null && !ring.isEmpty()) {
      count += poll(completions);
    }
    return count + reports.reportRefusedBefore(ring.oldest(), completions);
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
    while (!ring.isEmpty()) {
      reportUnfinished(completions);
    }
    reports.reportRefusedBefore(ring.next(), completions);
  }

  /** Why the chunk must not become a request, or null. */
  private @Nullable ChunkStatus check(Chunk chunk) {
    if (chunk.verb() == Verb.SEND) {
      return chunk.length() > maxSendBytes ? ChunkStatus.TOO_LONG : null;
    }
    return isOutOfRange(chunk) ? ChunkStatus.DENIED : null;
  }

  /** A NIC sees only the sum, which a negative offset or a wrap could bring back into range. */
  static boolean isOutOfRange(Chunk chunk) {
    long base = chunk.remote().base();
    long offset = chunk.remoteOffset();
    return base < 0
        || offset < 0
        || offset > Long.MAX_VALUE - base - chunk.length()
        || (chunk.verb().isAtomic() && (base + offset) % Long.BYTES != 0);
  }

  private int poll(Completions completions) {
    CompletionSource queue = queues.completions();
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
        rejection = Rejection.of(provider, ring, number, status);
        if (rejection != null) {
          reportDoneBefore(rejection.first(), completions);
        }
      }
    }
    return count;
  }

  private void reportDoneBefore(long end, Completions completions) {
    for (long number = ring.oldest(); number < end; number++) {
      reports.report(number, ring.finishOldest(), ChunkStatus.DONE, true, completions);
    }
  }

  private void reportUnfinished(Completions completions) {
    long number = ring.oldest();
    boolean sent = ring.wasSent(number);
    Chunk chunk = ring.removeOldest();
    if (rejection != null && number <= rejection.last()) {
      boolean touched = rejection.mayHaveTouched(chunk, mtuBytes);
      reports.report(number, chunk, rejection.status(), touched, completions);
    } else if (rejection != null || !sent) {
      reports.report(number, chunk, ChunkStatus.NOT_RUN, false, completions);
    } else {
      reports.report(number, chunk, ChunkStatus.LOST, true, completions);
    }
  }

  private void fail(String why) {
    if (failure == null) {
      failure = why;
    }
  }
}
