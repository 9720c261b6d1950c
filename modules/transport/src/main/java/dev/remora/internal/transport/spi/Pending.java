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

  /** Gives up. Does nothing once {@link #connect} has been called. */
  @Override
  void close();
}
