package dev.remora.internal.runtime;

import org.apache.pekko.actor.typed.DispatcherSelector;

/** The dispatchers of {@code reference.conf}. */
public final class Dispatchers {
  /** For the data path, which never blocks. */
  public static final DispatcherSelector POLLING =
      DispatcherSelector.fromConfig("remora.dispatcher");

  /** For handshakes and bookkeeping, and for pinning and freeing memory, which can take long. */
  public static final DispatcherSelector CONTROL =
      DispatcherSelector.fromConfig("remora.control-dispatcher");

  private Dispatchers() {}
}
