package dev.remora.internal.verbs.efa;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.verbs.core.Attempt;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Nic;
import org.jspecify.annotations.Nullable;

/** Opens an {@link EfaLink}. The probe reads one byte from the peer. */
final class EfaLinkAttempt implements Attempt<Link> {
  private final Nic nic;
  private final SrdEnd end;
  private final int depth;
  private @Nullable EfaEndpoint peer;
  private @Nullable Requests requests;

  EfaLinkAttempt(Nic nic, SrdEnd end, int depth) {
    this.nic = nic;
    this.end = end;
    this.depth = depth;
  }

  @Override
  public byte[] offer() {
    return end.endpoint().toBytes();
  }

  @Override
  public void connect(byte[] answer) {
    peer = EfaEndpoint.fromBytes(answer);
    requests = end.connect(peer);
  }

  @Override
  public void sendProbe() {
    EfaEndpoint target = requireNonNull(peer);
    requireNonNull(requests)
        .read(0, target.probeKey(), target.probeAddress())
        .local(nic.sink(), 0, 1);
    Calls.check("ibv_wr_complete", requests.ringDoorbell());
  }

  @Override
  public boolean pollProbe(Runnable wake) {
    return end.watched().pollOne(wake);
  }

  @Override
  public Link finish() {
    long rdmaBytes = Math.min(end.endpoint().rdmaBytes(), requireNonNull(peer).rdmaBytes());
    return new EfaLink(
        end,
        requireNonNull(requests),
        Math.min(nic.settings().maxChunkBytes(), rdmaBytes),
        new EfaMoves(depth, nic.sink(), nic.port().address().state().mtuBytes()));
  }

  @Override
  public void close() {
    end.close();
  }
}
