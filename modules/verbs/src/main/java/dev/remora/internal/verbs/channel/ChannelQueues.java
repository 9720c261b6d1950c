package dev.remora.internal.verbs.channel;

import dev.remora.internal.verbs.core.Health;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Receives;
import dev.remora.internal.verbs.core.WatchedQueue;

/**
 * The native objects of one end of a channel, whose queue pair is ready to send.
 *
 * @param region is registered at its real address, because mlx5 and hns copy small messages to it
 *     with the CPU
 * @param closer frees all of them
 */
public record ChannelQueues(
    PacketBuffers buffers,
    WatchedQueue watched,
    MemoryRegion region,
    Receives receives,
    Sends sends,
    Health.Uptime uptime,
    Runnable closer) {

  /** Posts sends from the region. */
  @FunctionalInterface
  public interface Sends {
    /** Posts one signalled send with an immediate. Returns the error. */
    int post(long id, long offset, int length, int immediate);
  }
}
