package dev.remora.internal.tcp;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** An inbox's sessions. The reactor serves them, so the inlet's owner has nothing to poll. */
final class TcpInlet implements Inlet {
  private final TcpDevice device;
  private final Reactor reactor;
  private final ReceiveQueue receives;
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
  private boolean closed;

  TcpInlet(TcpDevice device, Reactor reactor, ReceiveQueue receives) {
    this.device = device;
    this.reactor = reactor;
    this.receives = receives;
  }

  @Override
  public PassiveEnd accept(byte[] offer, Arrivals arrivals) {
    if (closed) {
      throw new TransportException(Fault.SHUT_DOWN, "the inbox is closed");
    }
    Session session = device.invite(offer, new Session.Inbox(receives, arrivals), sessions::remove);
    sessions.add(session);
    return session;
  }

  /** Waits for the reactor's present turn, so that nothing is delivered after the return. */
  @Override
  public void close() {
    closed = true;
    if (!sessions.isEmpty()) {
      sessions.forEach(Session::tryRelease);
      CompletableFuture.runAsync(() -> {}, reactor).join();
    }
  }
}
