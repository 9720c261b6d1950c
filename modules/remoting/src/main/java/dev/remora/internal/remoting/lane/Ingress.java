package dev.remora.internal.remoting.lane;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the receiving end of a lane needs from its node. Thread-safe. */
public interface Ingress {
  /** The largest payload that the node takes. */
  int maxPayloadBytes();

  /** The most metadata that a message may have. */
  int maxMetadataBytes();

  /** Runs what would hold up the poller. */
  Executor executor();

  /** Null if the message can be delivered now, and else a stage that completes when it can. */
  @Nullable CompletableFuture<?> awaitRecipient(Name recipient);

  /**
   * Gets a piece that the peer has lent into a payload. Does not block. The stage completes or
   * fails in bounded time, and the payload is not written afterwards.
   */
  CompletableFuture<?> fetch(byte[] handle, byte[] payload, int at, int bytes);

  /** Deserializes and delivers the message, or reports why it cannot. */
  void deliver(Incoming message);

  /** A message is dropped, because the heap has no room for its payload. */
  void onNoMemory(Name recipient, int bytes);
}
