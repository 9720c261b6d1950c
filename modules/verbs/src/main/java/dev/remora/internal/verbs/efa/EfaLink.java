package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_GENERAL_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_REM_ACCESS_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.QueuePairLink;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of an SRD link.
 *
 * <p>Requests run and end in any order, so the end of one says nothing of another. A refused read
 * or write fails alone. Any other error fails the link, and {@link #close} reports what is left
 * after the queue pair has been destroyed, when no local byte can change any more.
 */
final class EfaLink extends QueuePairLink {
  private static final Abilities ABILITIES =
      new Abilities(1, 1, Abilities.Atomics.NONE, false, true);

  /** The device's code for a bad remote key or range. */
  private static final int BAD_ADDRESS = 7;

  private final SrdEnd end;
  private final Requests requests;
  private final EfaMoves moves;

  EfaLink(SrdEnd end, Requests requests, long chunkBytes, EfaMoves moves) {
    super(end.queuePair(), end.uptime(), chunkBytes);
    this.end = end;
    this.requests = requests;
    this.moves = moves;
  }

  @Override
  public Abilities abilities() {
    return ABILITIES;
  }

  @Override
  public boolean hasRoom() {
    return failure() == null && moves.hasRoom();
  }

  @Override
  public void post(Chunk chunk) {
    moves.add(chunk);
  }

  @Override
  public int progress(Completions completions) {
    checkUptime();
    if (failure() != null) {
      return 0;
    }
    int count = moves.reportRefused(completions) + moves.post(requests);
    int error = requests.ringDoorbell();
    if (error != 0) {
      fail(Calls.describe("ibv_wr_complete", error));
    }
    return count + poll(completions);
  }

  @Override
  protected @Nullable String armCompletions(Runnable wake) {
    return end.watched().arm(wake);
  }

  @Override
  protected void destroy(Completions completions) {
    fail("the link has been closed");
    // Destroying the queue pair makes its completions unreadable, and those tell what did finish.
    while (poll(completions) > 0) {}
    end.close();
    moves.reportRest(completions);
  }

  private int poll(Completions completions) {
    CompletionQueue queue = end.watched().completions();
    int count = queue.poll();
    if (count < 0) {
      fail("ibv_poll_cq failed with " + count);
      return 0;
    }
    for (int i = 0; i < count; i++) {
      int slot = (int) queue.requestId(i);
      if (queue.status(i) == IBV_WC_SUCCESS) {
        moves.onDone(slot, completions);
      } else if (wasRefused(queue, i)) {
        moves.onRefused(slot, completions);
      } else {
        fail("a request ended with " + queue.describe(i));
      }
    }
    return count;
  }

  /** The first providers with RDMA write report a refusal as a general error. */
  private static boolean wasRefused(CompletionQueue queue, int index) {
    return queue.status(index) == IBV_WC_REM_ACCESS_ERR
        || (queue.status(index) == IBV_WC_GENERAL_ERR && queue.vendorError(index) == BAD_ADDRESS);
  }
}
