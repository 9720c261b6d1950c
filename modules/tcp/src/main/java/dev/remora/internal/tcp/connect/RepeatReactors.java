package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The threads that serve the repeats of links, so that one link's TLS can use several cores. All
 * peers share them, and each starts when it is first needed. Thread-safe.
 */
final class RepeatReactors implements AutoCloseable {
  /** A link's first connection stays with its listener's thread. */
  private static final int MOST = RailOffer.MOST_CONNECTIONS - 1;

  private final Duration spin;
  private final Map<Integer, Reactor> started = new HashMap<>();
  private boolean closed;

  RepeatReactors(Duration spin) {
    this.spin = spin;
  }

  /** The reactor for a number from {@link RailLayout#repeatOf}. */
  synchronized Reactor get(int repeat) {
    if (closed) {
      throw new TransportException(Fault.SHUT_DOWN, Sockets.DEVICE_CLOSED);
    }
    return started.computeIfAbsent(repeat % MOST, _ -> start());
  }

  @Override
  public synchronized void close() {
    closed = true;
    started.values().forEach(Reactor::close);
  }

  private Reactor start() {
    try {
      var reactor = new Reactor(spin);
      reactor.start();
      return reactor;
    } catch (IOException e) {
      throw new TransportException(
          Fault.TRANSPORT_ERROR,
          "cannot serve a further connection on one link (" + Sockets.describe(e) + ")",
          e);
    }
  }
}
