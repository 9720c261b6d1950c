package dev.remora.internal.verbs.efa;

import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.verbs.core.Nic;

/** The SRD queue pair that serves one peer's reads and writes. The NIC does all of its work. */
final class EfaPassiveEnd implements PassiveEnd {
  private final Nic nic;
  private final Runnable closer = this::tryRelease;
  private final SrdEnd end;

  /** Takes over the end. */
  EfaPassiveEnd(Nic nic, SrdEnd end, EfaEndpoint peer) {
    this.nic = nic;
    this.end = end;
    end.connect(peer);
    nic.unfinished().add(closer);
  }

  @Override
  public byte[] answer() {
    return end.endpoint().toBytes();
  }

  @Override
  public String state() {
    return end.queuePair().isClosed() ? "ERR" : end.queuePair().state();
  }

  @Override
  public boolean tryRelease() {
    if (nic.unfinished().remove(closer)) {
      end.close();
    }
    return true;
  }
}
