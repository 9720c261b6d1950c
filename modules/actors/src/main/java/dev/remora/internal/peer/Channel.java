package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.value.NodeId;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What differs between a node's connections with one peer.
 *
 * @param devices those that may carry it
 * @param shortcut makes its links without a handshake, if both ends are on this node and need no
 *     device
 */
public record Channel(
    Route route, Devices devices, Acceptor acceptor, @Nullable Supplier<Link> shortcut) {
  NodeId peer() {
    return route.peer();
  }

  long number() {
    return route.key().channel();
  }

  PendingLink dial(DeviceRef ref, Device device) {
    if (route.targetNic() != 0) {
      route.readBack.prepare(ref, device);
    }
    return route.leadsToInbox() ? device.dialInbox() : device.dial();
  }
}
