package dev.remora.internal.transport.spi;

import java.util.concurrent.CompletionStage;

/**
 * The initiator's half of a connection before the peer has answered.
 *
 * @param <T> a {@link Link} or a {@link Channel}
 */
public interface Pending<T extends Carrier> extends AutoCloseable {
  /** What the peer's device needs to accept the connection. It travels over remoting. */
  byte[] offer();

  /**
   * Finishes the connection with the peer's answer. Called at most once.
   *
   * @return the carrier, which takes over all resources, in bounded time; or a {@link
   *     TransportException} that says why this transport cannot reach the peer, with all freed
   */
  CompletionStage<T> connect(byte[] answer);

  /**
   * The way that a connection takes.
   *
   * @param rails how many ways that fail apart join the two devices
   * @param description this one's ends, for users
   */
  record Route(int rails, String description) {
    public static final Route ONLY = new Route(1, "");
  }

  /** Is known once {@link #connect} has completed. */
  default Route route() {
    return Route.ONLY;
  }

  /**
   * Has a {@link #connect} that would wait for long fail soon. Any thread may call it, also before.
   */
  default void abort() {}

  /** Gives up. Does nothing once {@link #connect} has been called. */
  @Override
  void close();
}
