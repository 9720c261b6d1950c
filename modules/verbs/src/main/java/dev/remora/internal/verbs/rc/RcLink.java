package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.Provider;
import dev.remora.internal.verbs.core.QueuePairLink;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a reliable connection.
 *
 * <p>{@link #progress} reports only successes, and chunks that never became a request. The first
 * error fails the link. All that is then left is reported by {@link #close}, after the queue pair
 * has been destroyed, when no local byte can change any more.
 */
public final class RcLink extends QueuePairLink {
  private final Provider provider;
  private final LinkQueues queues;
  private final SendRing ring;
  private final SendCompletions ended;
  private final int mtuBytes;
  private final Abilities abilities;
  private final Reports reports = new Reports();
  private boolean lastWasRefused;
  private boolean keyWasRefused;

  /** What {@link #hasRoom} returns. It is worked out where its inputs change and are at hand. */
  private boolean room = true;

  private @Nullable Rejection rejection;

  RcLink(Nic nic, LinkQueues queues, ConnectedQueuePair queuePair) {
    super(
        queues.queuePair(),
        queues.uptime(),
        Math.min(nic.settings().maxChunkBytes(), queuePair.terms().maxMessageBytes()));
    this.queues = queues;
    ended = queues.completions();
    provider = nic.provider();

    ring =
        new SendRing(
            queues.writer().apply(queuePair),
            queuePair.queuePair().shape().depth(),
            ended.firstId(),
            nic.sink(),
            queues.results());
    mtuBytes = queuePair.terms().mtuBytes();

    Abilities.Atomics atomics =
        nic.limits().atomics() ? Abilities.Atomics.NIC : Abilities.Atomics.NONE;
    abilities = new Abilities(queuePair.queuePair().shape().ranges(), 1, atomics, true, true);
  }

  @Override
  public Abilities abilities() {
    return abilities;
  }

  @Override
  public boolean wasRefused() {
    return keyWasRefused;
  }

  int mtuBytes() {
    return mtuBytes;
  }

  /** Whether {@link #progress} has chunks yet to report. */
  boolean isBusy() {
    return failure() == null && !(ring.isEmpty() && reports.isEmpty());
  }

  @Override
  public boolean hasRoom() {
    return room;
  }

  @Override
  public void post(Chunk chunk) {
    if (ring.tryAddPlain(chunk)) {
      lastWasRefused = false;
      room &= ring.hasRoom();
      return;
    }
    ChunkStatus refusal = addOrRefuse(chunk);
    lastWasRefused = refusal != null;
    if (refusal != null) {
      reports.refuse(chunk, refusal, ring.next());
    }
    updateRoom();
  }

  @Override
  public int progress(Completions completions) {
    int count = 0;

    checkUptime();
    int unsent = ring.unsent();
    if (failure() == null && unsent > 0) {
      count += unsent;
      ended.onDoorbell();
      int error = ring.ringDoorbell();
      if (error != 0) {
        fail(Calls.describe("ibv_post_send", error));
      }
    }
    if (failure() == null && !ring.isEmpty()) {
      ended.poll();
      count += reportEnded(completions);
    }
    if (!reports.isEmpty()) {
      count += reports.reportRefusedBefore(ring.oldest(), completions);
    }
    if (!room) {
      updateRoom();
    }
    return count;
  }

  @Override
  protected @Nullable String armCompletions(Runnable wake) {
    return ended.arm(wake, !ring.isEmpty());
  }

  @Override
  protected void destroy(Completions completions) {
    queues.queuePair().halt();
    // Destroying the queue pair may discard completions, and those tell what did finish.
    ended.pollForClose();
    queues.close();
    fail("the link has been closed");
    reportEnded(completions);
    while (!ring.isEmpty()) {
      reportUnfinished(completions);
    }
    reports.reportRefusedBefore(ring.next(), completions);
  }

  /** Returns why the chunk has not become a request, or null if it has. */
  private @Nullable ChunkStatus addOrRefuse(Chunk chunk) {
    if (chunk.isFenced() && lastWasRefused) {
      return ChunkStatus.NOT_RUN;
    }
    if (isOutOfRange(chunk)) {
      return ChunkStatus.DENIED;
    }
    return ring.tryAdd(chunk) ? null : ChunkStatus.BAD_MEMORY;
  }

  /** Whether the remote address overflows, or is an atomic's and not aligned. */
  public static boolean isOutOfRange(Chunk chunk) {
    long base = chunk.remote().base();
    long offset = chunk.remoteOffset();
    return SendRing.overflows(base, offset, chunk.length())
        || (chunk.verb().isAtomic() && (base + offset) % Long.BYTES != 0);
  }

  /** Reports the requests that have succeeded, and fails the link if one has not. */
  private int reportEnded(Completions completions) {
    long oldest = ring.oldest();
    // Read first, because no success is recorded after it.
    SendCompletions.Failure error = ended.failure();
    reportDoneBefore(ended.doneBefore(), completions);
    if (error == null) {
      return (int) (ring.oldest() - oldest);
    }
    fail(error.text());
    keyWasRefused = error.status() == IBV_WC_REM_ACCESS_ERR;
    rejection = Rejection.of(provider, ring, error.requestId(), error.status());
    if (rejection != null) {
      reportDoneBefore(rejection.first(), completions);
    }
    return (int) (ring.oldest() - oldest) + 1;
  }

  private void updateRoom() {
    room = failure() == null && ring.hasRoom() && reports.hasRoom();
  }

  private void reportDoneBefore(long end, Completions completions) {
    if (reports.isEmpty() && ring.tryFinishPlain(end, completions)) {
      reports.onDone();
      return;
    }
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
      reports.report(number, chunk, ChunkStatus.STALE, touched, completions);
    } else if (rejection != null || !sent) {
      reports.report(number, chunk, ChunkStatus.NOT_RUN, false, completions);
    } else {
      reports.report(number, chunk, ChunkStatus.LOST, true, completions);
    }
  }

  @Override
  protected void onFailed() {
    room = false;
  }
}
