package dev.remora.internal.broadcast;

import dev.remora.internal.model.Publication;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage.Withdraw;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.pekko.Done;

/** Asks a publisher to withdraw a publication, until that is done. */
final class Withdrawal {
  private static final int RESEND_TICKS = 5;

  final CompletableFuture<Done> done = new CompletableFuture<>();

  private final Site site;
  private final Publication of;
  private int silentTicks;
  private int ticks;

  Withdrawal(Site site, Publication of) {
    this.site = site;
    this.of = of;
  }

  void onAnswer(boolean isDone) {
    silentTicks = 0;
    if (isDone) {
      done.complete(Done.done());
    }
  }

  void tick() {
    if (done.isDone()) {
      return;
    }
    TransportException gone = site.whyGone(of.publisher());
    if (gone != null && gone.fault() == Fault.STALE_HANDLE) {
      // Only the publisher knew where the copies are.
      Stream.concat(Stream.of(site.self()), site.members().stream())
          .forEach(it -> site.send(it, new Withdraw(of.id())));
      done.complete(Done.done());
    } else if (gone != null) {
      done.completeExceptionally(gone);
    } else if (++silentTicks > site.ticks().connect()) {
      done.completeExceptionally(
          new TransportException(
              Fault.UNREACHABLE,
              "withdrawing "
                  + of
                  + " failed: its publisher did not answer within remora.connect-timeout"));
    } else if (ticks++ % RESEND_TICKS == 0) {
      site.send(of.publisher(), new Withdraw(of.id()));
    }
    site.after(Site.TICK, this::tick);
  }
}
