package dev.remora.internal.tcp.connect;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.frames.Responder;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of a link: a {@link Responder} that the reactor runs. Apart from {@link
 * PassiveEnd}'s methods, only the reactor's thread calls it.
 */
final class PassiveLink implements PassiveEnd, Admission.Owner, Reactor.Handler {
  private final Reactor reactor;
  private final GrantTable grants;
  private final Admission admission;
  private final RailAnswer rail;
  private @Nullable SelectionKey key;
  private volatile @Nullable Responder responder;
  private volatile boolean closed;
  private boolean releasing;

  PassiveLink(Reactor reactor, GrantTable grants, Door door) {
    this.reactor = reactor;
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
      reactor.execute(() -> onFailure("the link has been released"));
    }
    return closed;
  }

  @Override
  public void onProven(SelectionKey proven, ByteStream stream) {
    responder = new Responder(grants, stream);
    key = proven;
    proven.attach(this);
  }

  @Override
  public boolean onReady() throws IOException {
    Responder serving = requireNonNull(responder);
    boolean more = serving.serve();
    reactor.awaitRequests(requireNonNull(key), serving.interest(), serving.servedAny());
    return more;
  }

  @Override
  public void onFailure(String why) {
    admission.onFailure(why);
  }

  @Override
  public void onClosed(String why) {
    closed = true;
    responder = null;
  }
}
