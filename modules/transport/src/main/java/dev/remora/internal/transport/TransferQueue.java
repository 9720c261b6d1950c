package dev.remora.internal.transport;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The transfers to one peer: cuts them into chunks, feeds them to whichever link is attached, and
 * ends each exactly once. It has one owner, and outlives its links.
 *
 * <ul>
 *   <li>No transfer ends while a link holds a chunk of it.
 *   <li>A chunk is posted again only if its link proved that it did not run.
 * </ul>
 */
public final class TransferQueue {
  private static final int DEAD_GRANTS_KEPT = 1024;
  private static final String DEAD = "its owner has released or revoked the memory";
  private static final String FORBIDDEN =
      "the system forbids process_vm_readv and process_vm_writev (Yama or seccomp), which shm needs"
          + " for a peer's registered memory; use allocate in place of register, or set"
          + " kernel.yama.ptrace_scope=0";
  private static final String LATE = "its time ran out";

  private final long graceNanos;
  private final boolean mayChangeTransport;
  private final TransferList open = new TransferList();
  private final Turns uncut = new Turns();
  private final Deque<Work> reposts = new ArrayDeque<>();
  private final Deque<Work> spare = new ArrayDeque<>();

  /** On a NIC each refusal costs a reconnection, so a dead grant is tried only once. */
  private final LinkedHashSet<GrantRef> deadGrants = new LinkedHashSet<>();

  private final Completions completions = this::onWork;
  private @Nullable Link link;
  private String transport = "";
  private String lossDetail = "";
  private boolean unfit;
  private int chunksInFlight;

  /**
   * Makes an empty queue.
   *
   * @param graceNanos how long past a deadline posted chunks may take. They can be taken back only
   *     by closing the link, which also fails their neighbours.
   * @param mayChangeTransport whether work that a link cannot do may wait for another kind of link
   */
  public TransferQueue(long graceNanos, boolean mayChangeTransport) {
    this.mayChangeTransport = mayChangeTransport;
    this.graceNanos = graceNanos;
  }

  /** The number of transfers without a result. */
  public int size() {
    return open.size();
  }

  public @Nullable Link link() {
    return link;
  }

  public void add(Transfer transfer) {
    open.add(transfer);
    uncut.add(transfer);
  }

  /** Takes over a link. There must be none at present. */
  public void attach(Link newLink) {
    if (link != null) {
      throw new IllegalStateException("a link is attached already");
    }
    link = newLink;
    unfit = false;
    transport = newLink.transport();
  }

  /** Closes the link, if any. Transfers that may have been cut in flight fail; the others wait. */
  public void detach(String why) {
    Link closing = link;
    if (closing != null) {
      link = null;
      lossDetail = why;
      closing.close(completions);
      if (chunksInFlight > 0) {
        open.forEach(this::failIfDropped);
        chunksInFlight = 0;
      }
    }
  }

  /** A link that threw half way may have forgotten work. It is closed, so it touches nothing. */
  private void failIfDropped(Transfer transfer) {
    if (transfer.chunksInFlight > 0) {
      transfer.chunksInFlight = 0;
      transfer.touched = true;
      fail(transfer, Fault.TRANSPORT_ERROR, "the connection broke: " + lossDetail);
    }
  }

  /** Whether the last link was closed because its transport cannot do some of the work. */
  public boolean wasUnfit() {
    return unfit;
  }

  /** Why the last link was closed. */
  public String lossDetail() {
    return lossDetail;
  }

  /**
   * Posts what fits and collects what has finished. Detaches a link that has failed.
   *
   * @return zero if nothing happened
   */
  public int pump(long nowNanos) {
    Link current = link;
    if (current == null) {
      return 0;
    }
    int count = 0;
    while ((!reposts.isEmpty() || !uncut.isEmpty()) && current.hasRoom()) {
      postNext(current, nowNanos);
      count++;
    }
    count += current.progress(completions);
    String failure = unfit ? FORBIDDEN : current.failure();
    if (failure != null) {
      detach(failure);
      count++;
    }
    return count;
  }

  /**
   * Fails the transfers whose deadline has passed.
   *
   * @return the nanoseconds until it must be called again, or {@link Long#MAX_VALUE}
   */
  public long expire(long nowNanos) {
    long[] wait = {Long.MAX_VALUE};
    open.forEach(
        transfer -> {
          long left = transfer.deadlineNanos - nowNanos;
          if (left <= 0) {
            fail(transfer, Fault.TIMEOUT, link == null ? LATE + " while connecting" : LATE);
            left += graceNanos;
          }
          if (!transfer.ended) {
            wait[0] = Math.min(wait[0], left);
          }
        });
    uncut.dropEnded();
    if (wait[0] > 0) {
      return wait[0];
    }
    detach("the peer did not finish an operation by its deadline");
    return expire(nowNanos);
  }

  /** Fails every transfer, and closes the link. */
  public void failAll(Fault fault, String detail) {
    open.forEach(transfer -> fail(transfer, fault, detail));
    detach(detail);

    uncut.dropEnded();
    reposts.clear();
  }

  private void postNext(Link target, long nowNanos) {
    Work repost = reposts.poll();
    Transfer transfer = repost == null ? uncut.next(target.chunkBytes()) : repost.transfer();
    if (transfer == null) {
      return;
    }
    if (!deadGrants.isEmpty() && deadGrants.contains(transfer.remote)) {
      fail(transfer, Fault.STALE_HANDLE, DEAD);
    }
    if (transfer.deadlineNanos - nowNanos <= 0) {
      fail(transfer, Fault.TIMEOUT, LATE);
    }
    if (transfer.fault != null) {
      if (repost == null) {
        uncut.finish(transfer);
      }
      return;
    }
    Work work = repost == null ? cut(transfer, target.chunkBytes()) : fit(repost, target);
    transfer.chunksInFlight++;
    chunksInFlight++;
    target.post(work);
  }

  private Work cut(Transfer transfer, long chunkBytes) {
    long left = transfer.length - transfer.bytesCut;
    long length = Math.min(left, chunkBytes);
    long offset = transfer.lastChunkFirst ? left - length : transfer.bytesCut;
    transfer.bytesCut += length;
    if (length < left) {
      uncut.add(transfer);
    } else {
      uncut.finish(transfer);
    }
    return work(transfer, offset, length);
  }

  /** A chunk that was cut for one transport may be too long for the one that follows it. */
  private Work fit(Work work, Link target) {
    long limit = target.chunkBytes();
    if (work.length() > limit) {
      Transfer transfer = work.transfer();
      long offset = work.localOffset() - transfer.localOffset;
      reposts.push(work(transfer, offset + limit, work.length() - limit));
      work.set(transfer, offset, limit);
    }
    return work;
  }

  private Work work(Transfer transfer, long offset, long length) {
    Work work = spare.isEmpty() ? new Work(transfer) : spare.pop();
    work.set(transfer, offset, length);
    return work;
  }

  private void onWork(Work work, WorkStatus reported, boolean touched) {
    WorkStatus status = reported;
    if (reported == WorkStatus.UNREACHABLE_MEMORY && mayChangeTransport) {
      unfit = true;
      status = WorkStatus.NOT_RUN;
    }
    Transfer transfer = work.transfer();
    transfer.chunksInFlight--;
    chunksInFlight--;
    transfer.touched |= touched && work.length() > 0;
    if (status == WorkStatus.NOT_RUN) {
      reposts.add(work);
    } else {
      spare.push(work);
    }
    switch (status) {
      case DONE -> {
        transfer.bytesDone += work.length();
        if (transfer.bytesDone == transfer.length) {
          end(transfer);
          transfer.onCompleted(transport);
        } else {
          endIfSettled(transfer);
        }
      }
      case NOT_RUN -> endIfSettled(transfer);
      case STALE -> {
        rememberDead(transfer);
        fail(transfer, Fault.STALE_HANDLE, DEAD);
      }
      case DENIED ->
          fail(transfer, Fault.ACCESS_DENIED, "its owner did not grant that range or access");
      case BAD_MEMORY ->
          fail(
              transfer,
              Fault.INVALID,
              "a registered segment was closed or unmapped; keep it open until it is released");
      case UNREACHABLE_MEMORY ->
          fail(transfer, Fault.UNSUPPORTED, FORBIDDEN + ", or choose another remora.transport");
      case LOST -> fail(transfer, Fault.TRANSPORT_ERROR, "the connection broke: " + lossNow());
    }
  }

  private void rememberDead(Transfer refused) {
    // A NIC refuses a bad range in the same way, and that says nothing of the grant.
    boolean write = refused.direction == Direction.WRITE;
    if (refused.remote.allows(refused.remoteOffset, refused.length, write)
        && deadGrants.add(refused.remote)
        && deadGrants.size() > DEAD_GRANTS_KEPT) {
      deadGrants.removeFirst();
    }
  }

  private String lossNow() {
    return link == null ? lossDetail : Objects.requireNonNullElse(link.failure(), "no reason");
  }

  private void fail(Transfer transfer, Fault fault, String detail) {
    if (transfer.fault == null) {
      transfer.fault = fault;
      transfer.detail = detail;
    }
    endIfSettled(transfer);
  }

  private void endIfSettled(Transfer transfer) {
    Fault fault = transfer.fault;
    if (fault != null && transfer.chunksInFlight == 0 && !transfer.ended) {
      end(transfer);
      transfer.onFailed(fault, transfer.detail, transfer.touched);
    }
  }

  private void end(Transfer transfer) {
    transfer.ended = true;
    open.remove(transfer);
  }
}
