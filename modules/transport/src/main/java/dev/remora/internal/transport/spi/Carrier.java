package dev.remora.internal.transport.spi;

import org.jspecify.annotations.Nullable;

/** What links and channels have in common. One thread uses a carrier at a time. */
public interface Carrier {
  /** The transport's name, as in {@link Device#transport()}. */
  String transport();

  /**
   * Asks for {@code wake} to be run, on any thread, when {@code progress} has something to do or
   * the carrier fails. The caller calls {@code progress} once more afterwards. Spurious wake-ups
   * are allowed.
   */
  void arm(Runnable wake);

  /** Why the carrier has failed, after which its owner must close it; null while it is healthy. */
  @Nullable String failure();
}
