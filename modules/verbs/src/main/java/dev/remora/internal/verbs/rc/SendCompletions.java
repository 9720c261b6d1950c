package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_GENERAL_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.verbs.core.CompletionSource;
import dev.remora.internal.verbs.core.Resource;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * How far the requests of one send queue have got. They end in order, so one number and the first
 * error say it all. The poller writes these, and the thread that closes the link may read them.
 */
public abstract class SendCompletions extends Resource {
  /** A completion that is no success, or the failure of the completion queue. */
  record Failure(long requestId, int status, String text) {}

  private static final VarHandle DONE_BEFORE = doneBeforeHandle();

  private final long firstId;

  @SuppressWarnings({"UnusedVariable", "FieldCanBeFinal"}) // DONE_BEFORE reads and writes it.
  private long doneBefore;

  private volatile @Nullable Failure failure;

  protected SendCompletions(long firstId) {
    this.firstId = firstId;
    doneBefore = firstId;
  }

  /** Takes the completions that have arrived. */
  protected abstract void poll();

  /** Called before the queue pair is destroyed, on a thread that need not be the poller's. */
  protected abstract void pollForClose();

  /**
   * Has {@code wake} run when a completion arrives or the device fails.
   *
   * @param busy whether any request is outstanding
   * @return what went wrong, or null
   */
  protected abstract @Nullable String arm(Runnable wake, boolean busy);

  /** Requests are about to be handed to the NIC. */
  protected void onDoorbell() {}

  /** The id of the first request. The others count up from it. */
  final long firstId() {
    return firstId;
  }

  /** The id of the first request that is not known to have succeeded. */
  final long doneBefore() {
    return (long) DONE_BEFORE.getAcquire(this);
  }

  /** Once it is set, {@link #doneBefore} no longer changes. */
  final @Nullable Failure failure() {
    return failure;
  }

  protected final void record(CompletionSource polled, int index) {
    if (failure != null) {
      return;
    }
    int status = polled.status(index);
    if (status == IBV_WC_SUCCESS) {
      DONE_BEFORE.setRelease(this, polled.requestId(index) + 1);
    } else {
      failure =
          new Failure(
              polled.requestId(index), status, "a request ended with " + polled.describe(index));
    }
  }

  protected final void recordPollError(int result) {
    if (failure == null) {
      failure = new Failure(-1, IBV_WC_GENERAL_ERR, "ibv_poll_cq failed with " + result);
    }
  }

  private static VarHandle doneBeforeHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(SendCompletions.class, "doneBefore", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("SendCompletions has no field doneBefore", e);
    }
  }
}
