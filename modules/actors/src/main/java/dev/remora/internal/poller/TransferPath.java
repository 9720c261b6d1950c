package dev.remora.internal.poller;

import dev.remora.internal.config.Settings;
import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.NicPair;
import dev.remora.internal.transport.queue.ClosingLink;
import dev.remora.internal.transport.queue.Transfer;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.Link;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A path whose link carries writes, reads and atomics. */
public final class TransferPath extends OutboundPath<Transfer> {
  /** A link's shortcut for small operations, and the transport's name for their results. */
  public record Direct(DirectAccess access, String transport) {}

  private final TransferQueue queue;
  private volatile @Nullable Direct direct;
  private volatile @Nullable Grant readBackTarget;
  private volatile NicPair nics = NicPair.MAIN;
  private volatile boolean hasConnected;

  // Only the poller writes these.
  private final AtomicLong chunksDone = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();

  TransferPath(PeerPaths peer, PathId id) {
    super(peer, id);
    Settings settings = peer.self.settings();
    queue =
        new TransferQueue(
            settings.timeoutGrace().toNanos(), settings.transports().size() > 1, this::onDetached);
  }

  /** Counts a transfer that has completed. To be called on the poller. */
  public void onCompleted(long moved) {
    bytes.setRelease(bytes.getPlain() + moved);
  }

  /** Rises while the path works, also during one long transfer. */
  public long chunksDone() {
    return chunksDone.get();
  }

  public long bytes() {
    return bytes.get();
  }

  public boolean hasConnected() {
    return hasConnected;
  }

  /** Null unless the path has a link through mapped memory. */
  public @Nullable Direct direct() {
    return direct;
  }

  /** Where the reads land that must follow this path's writes, or null if none must. */
  public @Nullable Grant readBackTarget() {
    return readBackTarget;
  }

  /** Describes the next link, before that is attached. */
  public void expect(NicPair between, @Nullable Grant target) {
    nics = between;
    readBackTarget = target;
  }

  /** Whether the peer has refused a request on the link that the path has lent. */
  public boolean sawRefusal() {
    return queue.sawRefusal();
  }

  @Override
  @Nullable Carrier carrier() {
    return queue.link();
  }

  @Override
  int size() {
    return queue.size();
  }

  @Override
  boolean isBusy() {
    return queue.size() > 0;
  }

  @Override
  long enqueue(Transfer transfer) {
    queue.add(transfer);
    return transfer.deadlineNanos();
  }

  @Override
  void attachNow(Carrier carrier) {
    var link = (Link) carrier;
    queue.attach(link, nics);
    hasConnected = true;
    DirectAccess access = link.direct();
    direct = access == null ? null : new Direct(access, link.transport());
  }

  @Override
  int pumpCarrier(long nowNanos) {
    int count = queue.pump(nowNanos);
    if (count > 0) {
      chunksDone.setRelease(queue.chunksDone());
    }
    return count;
  }

  @Override
  void detachNow(String why) {
    queue.detach(why);
  }

  @Override
  void retireNow(String why) {
    queue.retire(why);
  }

  @Override
  void finishDetach() {
    queue.finishDetach();
  }

  @Override
  void answerProbe() {
    lend(new PathEvent.Probed(this, queue.link()));
  }

  @Override
  long expire(long nowNanos) {
    return queue.expire(nowNanos);
  }

  @Override
  void failAll(TransportException why) {
    queue.failAll(why.fault(), why.getMessage());
  }

  private void onDetached(ClosingLink link) {
    direct = null;
    lose(link, queue.lossDetail(), queue.wasUnfit());
  }
}
