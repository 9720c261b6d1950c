package dev.remora.internal.poller;

import org.jspecify.annotations.Nullable;

/** The protocol at one end of a channel. The channel's poller makes all calls. */
public interface ChannelEnd {
  /** Reads and writes what is due. Returns zero if nothing happened. */
  int pump(long nowNanos);

  /** The channel has been armed. The next {@link #pump} is the last one until a wake-up. */
  default void beforeSleep() {}

  /** Why this end must be closed, or null. */
  @Nullable String failure();

  /** The last call. The caller closes the channel. */
  void close(String why);
}
