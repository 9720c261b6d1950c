package dev.remora.internal.verbs;

import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.Set;

/** The SRD queue pair that serves one peer's reads and writes. The NIC does all of its work. */
final class EfaPassiveEnd implements PassiveEnd {
  private final Set<Runnable> unfinished;
  private final Runnable closer = this::tryRelease;
  private final SrdEnd end;

  /** Keeps a way to release it in {@code unfinished}, until it is released. */
  EfaPassiveEnd(Nic nic, EfaLimits limits, EfaEndpoint peer, Set<Runnable> unfinished) {
    this.unfinished = unfinished;
    end = new SrdEnd(nic, limits, new SrdEnd.Size(1, 1, 1), EfaEndpoint.NO_INBOX);
    end.connect(peer);
    unfinished.add(closer);
  }

  @Override
  public byte[] answer() {
    return end.endpoint().toBytes();
  }

  @Override
  public String state() {
    return end.state();
  }

  @Override
  public boolean tryRelease() {
    if (unfinished.remove(closer)) {
      end.close();
    }
    return true;
  }
}
