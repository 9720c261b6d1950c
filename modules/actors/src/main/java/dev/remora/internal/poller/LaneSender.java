package dev.remora.internal.poller;

import dev.remora.internal.transport.spi.Channel;

/** The sending end of a lane. It uses one channel, and ends with that channel. */
public interface LaneSender extends ChannelEnd {
  /** Called at most once, before the first {@link #pump}. */
  void attach(Channel channel);

  /** Whether anything waits for the channel or for the peer. */
  boolean isBusy();
}
