package dev.remora.internal.runtime;

import java.util.concurrent.CompletableFuture;

/** A message with a reply, which fails if the actor crashes on the message. */
public interface Asking {
  CompletableFuture<?> reply();
}
