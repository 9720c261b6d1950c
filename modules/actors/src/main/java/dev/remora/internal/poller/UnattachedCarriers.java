package dev.remora.internal.poller;

import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Link;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * The links and channels that a device has made and no path has yet. They travel in messages, which
 * are lost if the actors stop without notice. Thread-safe.
 */
public final class UnattachedCarriers {
  private final Set<Carrier> carriers = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean closed;

  UnattachedCarriers() {}

  public synchronized void add(Carrier carrier) {
    carriers.add(carrier);
    if (closed) {
      discard(carrier);
    }
  }

  /** A path has taken the carrier. */
  public synchronized void remove(Carrier carrier) {
    carriers.remove(carrier);
  }

  /** Closes a carrier that no path will take. */
  public void discard(Carrier carrier) {
    synchronized (this) {
      carriers.remove(carrier);
    }
    if (carrier instanceof Link link) {
      link.close((_, _, _) -> {});
    } else {
      ((Channel) carrier).close();
    }
  }

  synchronized void close() {
    closed = true;
    List.copyOf(carriers).forEach(this::discard);
  }
}
