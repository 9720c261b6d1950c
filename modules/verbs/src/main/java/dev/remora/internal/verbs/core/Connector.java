package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;

/** Opens links and channels on one kind of queue pair. Its methods are those of {@link Device}. */
public interface Connector {
  PendingLink dial(int poller);

  PassiveEnd accept(byte[] offer);

  Pending<Channel> dialChannel();

  AcceptedChannel acceptChannel(byte[] offer);
}
