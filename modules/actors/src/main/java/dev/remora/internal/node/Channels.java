package dev.remora.internal.node;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.inbox.OpenInbox;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.peer.Acceptor;
import dev.remora.internal.peer.Channel;
import dev.remora.internal.peer.Confirmer;
import dev.remora.internal.peer.Route;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.local.LocalLink;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Says how the connections of a route are made. */
record Channels(Node node, Devices devices, OpenInboxes inboxes) {
  /** Null for a route to an inbox of this node that has closed. */
  @Nullable Channel of(Route route) {
    long number = route.key().channel();
    if (number == Route.OWN_GPUS && node.is(route.peer())) {
      return new Channel(
          route, devices, Channels::refuse, () -> new LocalLink(node.grants(), true));
    }
    if (!route.leadsToInbox()) {
      return new Channel(
          route,
          number == Route.OWN_NIC ? devices.only(Devices.VERBS) : devices,
          Acceptor.DEVICE,
          null);
    }
    OpenInbox own = inboxes.find(number);
    if (node.is(route.peer())) {
      return own == null ? null : new Channel(route, devices, Channels::refuse, own::localLink);
    }
    return new Channel(
        route, devices, own == null ? Channels::refuse : own.acceptorFor(route.peer()), null);
  }

  private static CompletableFuture<Acceptor.End> refuse(
      DeviceRef unusedDevice, byte[] unusedOffer, Confirmer unusedConfirmer) {
    return CompletableFuture.failedFuture(OpenInbox.closed());
  }
}
