package dev.remora.internal.transport.queue;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.memory.NicPair;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.util.Objects;
import java.util.function.Consumer;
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

  private static final String DEAD = "its owner has released or revoked the memory";
  private static final String FORBIDDEN =
      "the system forbids process_vm_readv and process_vm_writev (Yama or seccomp), which shm needs"
          + " for a peer's registered memory; use allocate in place of register, or set"
          + " kernel.yama.ptrace_scope=0";
  private static final String LATE = "its time ran out";

  private final long graceNanos;
  private final boolean mayChangeTransport;
  private final @Nullable Consumer<ClosingLink> closer;
  private final TransferList open = new TransferList();
  private final RoundRobin uncut = new RoundRobin();
  private final Cutter cutter = new Cutter();
  private final DeadGrants deadGrants = new DeadGrants();
  private final Reposts reposts = new Reposts(cutter);
  private final Followers followers =
      new Followers(cutter, deadGrants, uncut, (target, chunk) -> post(target, chunk, true));

  private final Completions completions = this::onChunk;
  private @Nullable Link link;
  private @Nullable ClosingLink closing;
  private String transport = "";
  private String lossDetail = "";
  private NicPair nics = NicPair.MAIN;
  private @Nullable String retiring;
  private boolean sawRefusal;
  private boolean unfit;
  private int chunksInFlight;
  private long chunksDone;

  /**
   * Makes an empty queue.
   *
   * @param graceNanos how long past a deadline posted chunks may take. They can be taken back only
   *     by closing the link, which also fails their neighbours.
   * @param mayChangeTransport whether a transfer that a link cannot run may wait for another kind
   *     of link
   * @param closer closes a link on another thread, and then has the owner call {@link
   *     #finishDetach}; or null to close links in place
   */
  public TransferQueue(
      long graceNanos, boolean mayChangeTransport, @Nullable Consumer<ClosingLink> closer) {
    this.closer = closer;
    this.mayChangeTransport = mayChangeTransport;
    this.graceNanos = graceNanos;
  }

  /** The number of transfers without a result. */
  public int size() {
    return open.size();
  }

  /** How many chunks have completed, on all links so far. */
  public long chunksDone() {
    return chunksDone;
  }

  public @Nullable Link link() {
    return link;
  }

  public void add(Transfer transfer) {
    open.add(transfer);
    if (!transfer.waits) {
      uncut.add(transfer);
    }
  }

  /** Takes over a link. There must be none at present. */
  public void attach(Link newLink) {
    attach(newLink, NicPair.MAIN);
  }

  /** As the other, for a link between those NICs. */
  public void attach(Link newLink, NicPair between) {
    if (link != null || closing != null) {
      throw new IllegalStateException("a link is attached already");
    }
    link = newLink;
    nics = between;
    retiring = null;
    sawRefusal = false;
    unfit = false;
    cutter.fitTo(newLink);
    transport = newLink.transport();
  }

  /**
   * Posts nothing more to the link, and detaches it once it holds no chunk. So no transfer fails.
   */
  public void retire(String why) {
    retiring = why;
  }

  /** Starts to close the link, if there is one. */
  public void detach(String why) {
    if (link != null) {
      sawRefusal = link.wasRefused();
      closing = new ClosingLink(link);
      link = null;
      lossDetail = why;
      if (closer == null) {
        finishDetach();
      } else {
        closer.accept(closing);
      }
    }
  }

  /**
   * Takes the last reports of the link that was detached, and closes it if nobody has. Transfers
   * that may have been cut in flight fail; the others wait for the next link.
   */
  public void finishDetach() {
    ClosingLink closed = closing;
    if (closed != null) {
      closing = null;
      closed.report(completions);
      reposts.requeueReturned();
      if (chunksInFlight > 0) {
        open.forEach(this::failIfDropped);
        chunksInFlight = 0;
      }
      dropEnded();
    }
  }

  /**
   * A link that threw half way may have forgotten chunks. The link is closed, so they touch no
   * memory.
   */
  private void failIfDropped(Transfer transfer) {
    if (transfer.chunksInFlight > 0) {
      transfer.chunksInFlight = 0;
      transfer.touched = true;
      fail(transfer, Fault.TRANSPORT_ERROR, "the connection broke: " + lossDetail);
    }
  }

  /** Whether the last link was closed because its transport cannot run some transfer. */
  public boolean wasUnfit() {
    return unfit;
  }

  /** See {@link Link#wasRefused}, of the last link. */
  public boolean sawRefusal() {
    return sawRefusal;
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
    while (retiring == null && (!reposts.isEmpty() || !uncut.isEmpty()) && current.hasRoom()) {
      postNext(current, nowNanos);
      count++;
    }
    count += current.progress(completions);
    String failure = unfit ? FORBIDDEN : current.failure();
    if (failure == null && chunksInFlight == 0) {
      failure = retiring;
    }
    if (failure != null) {
      detach(failure);
      count++;
    }
    reposts.requeueReturned();
    if (open.size() == 0 && !(uncut.isEmpty() && reposts.isEmpty())) {
      dropEnded();
    }
    return count;
  }

  /**
   * Forgets failed transfers that still waited for a turn, so that their memory can be collected.
   */
  private void dropEnded() {
    uncut.dropEnded();
    reposts.dropEnded();
  }

  /**
   * Fails the transfers whose deadline has passed.
   *
   * @return the nanoseconds until the next call is due, or {@link Long#MAX_VALUE}
   */
  public long expire(long nowNanos) {
    long[] wait = {Long.MAX_VALUE};
    open.forEach(
        transfer -> {
          long left = transfer.deadlineNanos - nowNanos;
          if (left <= 0) {
            fail(
                transfer,
                Fault.TIMEOUT,
                link == null && closing == null ? LATE + " while connecting" : LATE);
            left += graceNanos;
          }
          if (!transfer.ended && (left > 0 || link != null)) {
            wait[0] = Math.min(wait[0], left);
          }
        });
    dropEnded();
    if (wait[0] > 0) {
      return wait[0];
    }
    detach("the peer did not finish an operation by its deadline");
    return expire(nowNanos);
  }

  /** Fails every transfer, and detaches the link. */
  public void failAll(Fault fault, String detail) {
    open.forEach(transfer -> fail(transfer, fault, detail));
    detach(detail);
    dropEnded();
  }

  private void postNext(Link target, long nowNanos) {
    QueuedChunk repost = reposts.poll();
    Transfer transfer = repost == null ? uncut.next(cutter.chunkBytes()) : repost.transfer;
    if (transfer == null) {
      return;
    }
    if (!mayPost(transfer, nowNanos)) {
      if (repost == null) {
        uncut.finish(transfer);
      }
    } else if (repost != null) {
      reposts.trim(repost);
      post(target, repost, false);
    } else {
      post(target, cutter.cut(transfer), false);
      if (transfer.isCut()) {
        uncut.finish(transfer);
      } else {
        uncut.add(transfer);
      }
      if (transfer.follower != null) {
        followers.postBehind(transfer, target, nowNanos);
      }
    }
  }

  /** Returns false, and fails the transfer, if posting it cannot succeed. */
  private boolean mayPost(Transfer transfer, long nowNanos) {
    if (!transfer.tryUse(nics)) {
      fail(transfer, Fault.TRANSPORT_ERROR, "the NICs of its path have not registered its memory");
    }
    if (deadGrants.contains(transfer.keyedRemote)) {
      fail(transfer, Fault.STALE_HANDLE, DEAD);
    }
    if (transfer.deadlineNanos - nowNanos <= 0) {
      fail(transfer, Fault.TIMEOUT, LATE);
    }
    if (!cutter.abilities().reaches(transfer.verb, transfer.pieces, transfer.keyedRemote)) {
      leaveToOwner(transfer);
    }
    return transfer.fault == null;
  }

  private void post(Link target, QueuedChunk chunk, boolean fenced) {
    chunk.fenced = fenced;
    chunk.transfer.chunksInFlight++;
    chunksInFlight++;
    target.post(chunk);
  }

  private void onChunk(Chunk posted, ChunkStatus reported, boolean touched) {
    var chunk = (QueuedChunk) posted;
    ChunkStatus status = reported;
    if (reported == ChunkStatus.UNREACHABLE_MEMORY && mayChangeTransport) {
      unfit = true;
      status = ChunkStatus.NOT_RUN;
    } else if (reported == ChunkStatus.LOST && !chunk.local().isOpen()) {
      status = ChunkStatus.BAD_MEMORY;
    }
    Transfer transfer = chunk.transfer;
    transfer.chunksInFlight--;
    chunksInFlight--;
    transfer.touched |= touched && chunk.length > 0;
    if (status == ChunkStatus.STALE) {
      deadGrants.onRefused(chunk);
    }

    if (status != ChunkStatus.NOT_RUN) {
      cutter.recycle(chunk);
    }
    switch (status) {
      case DONE -> onDone(transfer);
      case NOT_RUN -> onNotRun(chunk);
      case OUT_OF_REACH -> leaveToOwner(transfer);
      case STALE -> fail(transfer, Fault.STALE_HANDLE, DEAD);
      case DENIED ->
          fail(transfer, Fault.ACCESS_DENIED, "its owner did not grant that range or access");
      case BAD_MEMORY -> fail(transfer, Fault.INVALID, MemoryFaults.UNUSABLE);
      case UNREACHABLE_MEMORY ->
          fail(transfer, Fault.UNSUPPORTED, FORBIDDEN + ", or choose another remora.transport");
      case LOST -> fail(transfer, Fault.TRANSPORT_ERROR, "the connection broke: " + lossNow());
    }
  }

  private void onDone(Transfer transfer) {
    chunksDone++;
    if (--transfer.chunksOpen == 0 && transfer.isCut()) {
      complete(transfer);
    } else {
      endIfSettled(transfer);
    }
  }

  private void onNotRun(QueuedChunk chunk) {
    Transfer transfer = chunk.transfer;
    if (transfer.waits) {
      cutter.rewind(chunk);
    } else {
      reposts.onReturned(chunk);
    }
    endIfSettled(transfer);
  }

  private void complete(Transfer transfer) {
    end(transfer);
    transfer.onCompleted(transport, transfer.previous);
    followers.onCompleted(transfer);
  }

  private void leaveToOwner(Transfer transfer) {
    if (transfer.touched && transfer.verb.isMove()) {
      fail(
          transfer,
          Fault.TRANSPORT_ERROR,
          "the connection broke, and the next cannot reach GPU memory");
    }
    transfer.outOfReach = transfer.fault == null;
    fail(transfer, Fault.UNSUPPORTED, "only its owner can run it");
  }

  private String lossNow() {
    return link == null ? lossDetail : Objects.requireNonNullElse(link.failure(), "no reason");
  }

  private void fail(Transfer transfer, Fault fault, String detail) {
    transfer.recordFault(fault, detail);
    endIfSettled(transfer);
  }

  /** Ends a failed transfer that no link holds, and then its followers, which may be very many. */
  private void endIfSettled(Transfer first) {
    Transfer transfer = first;
    while (transfer != null
        && transfer.fault != null
        && transfer.chunksInFlight == 0
        && !transfer.ended) {
      Fault fault = transfer.fault;
      end(transfer);
      transfer.reportFailure(fault);
      transfer = followers.onFailed(transfer, fault);
    }
  }

  private void end(Transfer transfer) {
    transfer.ended = true;
    open.remove(transfer);
  }
}
