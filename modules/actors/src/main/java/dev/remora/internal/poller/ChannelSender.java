package dev.remora.internal.poller;

import dev.remora.internal.transport.spi.Channel;

/**
 * The initiator's end of a {@link ChannelPath}. It uses one channel, and ends with that channel.
 */
public interface ChannelSender extends ChannelEnd {
  /** Called at most once, before the first {@link #pump}. */
  void attach(Channel channel);

  /** Whether anything waits for the channel or for the peer. */
  boolean isBusy();
}
