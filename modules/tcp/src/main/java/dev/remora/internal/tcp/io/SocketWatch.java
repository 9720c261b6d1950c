package dev.remora.internal.tcp.io;

import static java.util.Objects.requireNonNull;

import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * Wakes a sleeping poller when its socket is ready. The reactor never reads or writes the socket.
 */
final class SocketWatch implements Reactor.Handler {
  private volatile @Nullable SelectionKey key;
  private volatile Runnable wake = () -> {};

  /** Takes a socket over from its handshake, on the reactor's thread. */
  void attach(SelectionKey proven) {
    proven.interestOps(0).attach(this);
    key = proven;
  }

  /** Sets the action for {@link #wakeOwner}. */
  void setWake(Runnable newWake) {
    wake = newWake;
  }

  void wakeOwner() {
    wake.run();
  }

  /** Runs {@code newWake} once, at the first of these events. False if the socket is closed. */
  boolean arm(int interest, Runnable newWake) {
    wake = newWake;
    SelectionKey own = requireNonNull(key);
    try {
      // A watch that is still armed needs no system call.
      if (own.interestOps() != interest) {
        own.interestOps(interest).selector().wakeup();
      }
      return true;
    } catch (CancelledKeyException e) {
      return false;
    }
  }

  void close() {
    SelectionKey own = requireNonNull(key);
    Sockets.close(own.channel());
    // The selector keeps the descriptor open until it next wakes.
    own.selector().wakeup();
  }

  @Override
  public boolean onReady() {
    requireNonNull(key).interestOps(0);
    wake.run();
    return false;
  }

  @Override
  public void onFailure(String why) {
    close();
    wake.run();
  }
}
