package dev.remora.internal.remoting.route;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.remoting.lane.Lender;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.pekko.util.ByteString;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends one lane's pieces as {@linkplain Rdma#offer offers}, if its peer has several rails. */
final class OfferLender implements Lender {
  private static final Logger LOG = LoggerFactory.getLogger(OfferLender.class);

  /** The lane releases each piece itself. This only has to outlast the peer's get. */
  private static final Duration LEASE = Duration.ofMinutes(1);

  /** A failure may take a timeout to show, which not every message should pay. */
  private static final Duration REST = Duration.ofMinutes(1);

  private final Rdma rdma;
  private final PeerPaths peer;
  private final Duration patience;
  private final BooleanSupplier wanted;
  private long restEndNanos;

  /** {@code patience} bounds an offer, which a blocked default dispatcher would hold up. */
  OfferLender(Rdma rdma, PeerPaths peer, Duration patience, BooleanSupplier wanted) {
    this.wanted = wanted;
    this.rdma = rdma;
    this.peer = peer;
    this.patience = patience;
    restEndNanos = peer.nanoTime();
  }

  @Override
  public boolean isWorthwhile() {
    return peer.rails() != null && wanted.getAsBoolean() && peer.nanoTime() - restEndNanos >= 0;
  }

  @Override
  public CompletableFuture<Loan> lend(byte[] payload, int from, int bytes) {
    var loan = new CompletableFuture<Loan>();
    var _ =
        rdma.offer(ByteString.fromArrayUnsafe(payload, from, bytes), LEASE)
            .whenComplete(
                (offer, failure) -> {
                  if (failure != null) {
                    loan.completeExceptionally(failure);
                  } else if (!loan.complete(new Loan(offer.toBytes(), () -> release(offer)))) {
                    release(offer);
                  }
                });
    return loan.orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void onFailure(String why) {
    if (isWorthwhile()) {
      LOG.warn(
          "Large actor messages to {} take one path for the next minute, because {}",
          peer.node().address(),
          why);
    }
    restEndNanos = peer.nanoTime() + REST.toNanos();
  }

  private void release(RdmaBuffer offer) {
    var _ = rdma.release(offer);
  }
}
