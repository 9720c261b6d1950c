package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** An SRD link that waits to learn its peer's address. */
final class EfaPendingLink implements PendingLink {
  private final Nic nic;
  private final boolean toInbox;
  private final int depth;
  private final Set<Runnable> unfinished;
  private final Runnable closer = this::close;
  private final SrdEnd end;

  /** Keeps a way to close it in {@code unfinished}, until it is connected or closed. */
  EfaPendingLink(Nic nic, EfaLimits limits, boolean toInbox, Set<Runnable> unfinished) {
    this.nic = nic;
    this.toInbox = toInbox;
    this.unfinished = unfinished;
    depth = Math.min(nic.queueDepth(), limits.sendDepth() - Envelope.WINDOW);
    SrdEnd.Size size =
        toInbox
            ? new SrdEnd.Size(depth + Envelope.WINDOW, Envelope.WINDOW, EfaSends.BYTES)
            : new SrdEnd.Size(depth, 1, 1);
    end = new SrdEnd(nic, limits, size, EfaEndpoint.NO_INBOX);
    unfinished.add(closer);
  }

  @Override
  public byte[] offer() {
    return end.endpoint().toBytes();
  }

  @Override
  public CompletionStage<Link> connect(byte[] answer) {
    if (!unfinished.remove(closer)) {
      return CompletableFuture.failedFuture(VerbsPendingLink.tooLate(nic));
    }
    try {
      EfaEndpoint peer = EfaEndpoint.fromBytes(answer);
      if (toInbox && peer.inboxBytes() < 0) {
        throw Endpoint.malformed("it does not name an inbox's longest message");
      }
      Requests requests = end.connect(peer);
      MemoryRegion sink = nic.registrations().sink();
      var moves = new EfaMoves(depth, sink, nic.port().address().state().mtuBytes());
      Link link =
          new EfaLink(
              nic.context(),
              end,
              requests,
              end.chunkBytes(peer),
              moves,
              toInbox ? new EfaSends(end, peer.inboxBytes()) : null);
      // A security group that drops EFA's packets lets every step so far succeed.
      requests.read(RequestKind.RDMA.id(0), peer.probeKey(), peer.probeAddress()).local(sink, 0, 1);
      Calls.check("ibv_wr_complete", requests.ringDoorbell());
      return Probe.await(end.queues(), Duration.ofSeconds(10))
          .thenApply(problem -> unless(problem, link));
    } catch (RuntimeException e) {
      end.close();
      return CompletableFuture.failedFuture(TransportException.from(e));
    }
  }

  @Override
  public void close() {
    if (unfinished.remove(closer)) {
      end.close();
    }
  }

  private Link unless(@Nullable String problem, Link link) {
    if (problem == null) {
      return link;
    }
    end.close();
    throw new TransportException(
        Fault.UNREACHABLE,
        "no packet crosses the fabric from %s: %s; %s"
            .formatted(nic.description(), problem, SrdEnd.PATH_FIX));
  }
}
