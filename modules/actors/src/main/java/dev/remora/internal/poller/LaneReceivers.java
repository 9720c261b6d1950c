package dev.remora.internal.poller;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.spi.Channel;

/** Makes the receiving end of each lane that a peer opens. */
@FunctionalInterface
public interface LaneReceivers {
  /** Any thread may run {@code wake}, to have the new end pumped. */
  ChannelEnd accept(NodeId peer, Channel channel, Runnable wake);
}
