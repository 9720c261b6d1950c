package dev.remora.internal.transport;

import java.util.concurrent.CompletionStage;

/** The initiator's half of a connection before the peer has answered. Nothing can be posted. */
public interface PendingLink extends AutoCloseable {
  /** What the peer's {@link Device#accept} needs. It travels over remoting. */
  byte[] offer();

  /**
   * Finishes the connection with the peer's {@link PassiveEnd#answer()}. Called at most once.
   *
   * @return the link, which takes over all resources, in bounded time; or a {@link
   *     TransportException} that says why this transport cannot reach the peer, with all freed
   */
  CompletionStage<Link> connect(byte[] answer);

  /** Gives up. Does nothing once {@link #connect} has been called. */
  @Override
  void close();
}
