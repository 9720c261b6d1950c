package dev.remora.internal.tcp.connect;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.frames.Responder;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of a link: a {@link Responder} that a reactor runs. The listener's reactor runs
 * the handshake and calls the methods of {@link Admission.Owner}. The server, which for a repeat is
 * another reactor, calls those of {@link Reactor.Handler}.
 *
 * <p>Once a link has moved to another reactor, only that one closes it, between two turns. So a
 * release cannot succeed while a request is being served.
 */
final class PassiveLink implements PassiveEnd, Admission.Owner, Reactor.Handler {
  private final Reactor reactor;
  private final Reactor server;
  private final GrantTable grants;
  private final Admission admission;
  private final RailAnswer rail;
  private @Nullable SelectionKey key;

  /** The socket, once it has left the listener's reactor. */
  private volatile @Nullable SelectableChannel moved;

  private volatile @Nullable Responder responder;
  private volatile boolean closed;
  private boolean releasing;

  PassiveLink(Reactor reactor, GrantTable grants, Door door) {
    this.reactor = reactor;
    this.server = door.server().get();
    this.grants = grants;
    this.rail = door.rail();
    this.admission = door.listener().expect(this, door);
  }

  @Override
  public byte[] answer() {
    return rail.appendTo(admission.answer());
  }

  @Override
  public String state() {
    return closed ? "ERR" : responder == null ? "INIT" : "RTS";
  }

  @Override
  public boolean tryRelease() {
    if (!releasing) {
      releasing = true;
      reactor.execute(() -> admission.onFailure("the link has been released"));
    }
    return closed;
  }

  @Override
  public void onProven(SelectionKey proven, ByteStream stream) {
    responder = new Responder(grants, stream);
    if (server.equals(reactor)) {
      key = proven;
      proven.attach(this);
    } else {
      admission.letGo();
      moved = proven.channel();
      server.execute(this::arrive);
    }
  }

  @Override
  public boolean onReady() throws IOException {
    Responder serving = requireNonNull(responder);
    boolean more = serving.serve();
    server.awaitRequests(requireNonNull(key), serving.interest(), serving.servedAny());
    return more;
  }

  @Override
  public void onFailure(String why) {
    if (moved == null) {
      admission.onFailure(why);
    } else {
      Sockets.LOG.log(Level.DEBUG, () -> "A repeated connection ends: " + why);
      stopServing();
    }
  }

  @Override
  public void onClosed(String why) {
    if (moved == null) {
      stopServing();
    } else {
      server.execute(this::stopServing);
    }
  }

  private void arrive() {
    try {
      key = server.register(requireNonNull(moved), SelectionKey.OP_READ, this);
      // TLS may have read ahead.
      server.prompt(key);
    } catch (IOException | ClosedSelectorException e) {
      onFailure(Sockets.describe(e));
    }
  }

  private void stopServing() {
    Sockets.close(moved);
    closed = true;
    responder = null;
  }
}
