package dev.remora.internal.file;

import dev.remora.internal.model.FileId;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.Cancellable;
import org.jspecify.annotations.Nullable;

/** The files that this node offers, each until its lease has passed without a read. Thread-safe. */
final class FileOffers {
  private static final int MOST_OFFERS = 250_000;

  private static final class Offer {
    final OfferedFile file;
    final Duration lease;
    long lastUseNanos;
    @Nullable Cancellable timer;

    Offer(OfferedFile file, Duration lease, long nowNanos) {
      this.file = file;
      this.lease = lease;
      lastUseNanos = nowNanos;
    }
  }

  private final Node node;
  private final SecureRandom random = new SecureRandom();
  private final Map<FileId, Offer> offers = new HashMap<>();

  FileOffers(Node node) {
    this.node = node;
  }

  synchronized FileId add(OfferedFile file, Duration lease) {
    if (offers.size() >= MOST_OFFERS) {
      throw new TransportException(
          Fault.OVERLOADED,
          "this node offers "
              + MOST_OFFERS
              + " files already; withdraw some, or give shorter leases");
    }
    var id = new FileId(node.id(), random.nextLong(), file.offered().size());
    offers.put(id, new Offer(file, lease, node.clock().nanoTime()));
    keepLease(id);
    return id;
  }

  /** Renews the lease. Throws if the offer has ended. */
  synchronized OfferedFile use(FileId id) {
    Offer offer = offers.get(id);
    if (offer == null) {
      throw new TransportException(
          Fault.STALE_HANDLE, "the file has been withdrawn, or its lease has run out");
    }
    offer.lastUseNanos = node.clock().nanoTime();
    return offer.file;
  }

  synchronized void remove(FileId id) {
    Offer offer = offers.remove(id);
    if (offer != null && offer.timer != null) {
      offer.timer.cancel();
    }
  }

  private synchronized void keepLease(FileId id) {
    Offer offer = offers.get(id);
    if (offer == null) {
      return;
    }
    Duration left = offer.lease.minusNanos(node.clock().nanoTime() - offer.lastUseNanos);
    if (left.isPositive()) {
      Duration delay = Clock.timerDelay(TimeUnit.NANOSECONDS.convert(left));
      offer.timer = node.clock().schedule(delay, () -> keepLease(id));
    } else {
      offers.remove(id);
    }
  }
}
