package dev.remora.internal.peer;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Tells the log and the meters which transport one path has taken, and why no faster one. */
final class TransportReport {
  /** The manual names this logger. */
  private static final Logger LOG = LoggerFactory.getLogger(Outbound.class);

  private final PeerServices services;
  private final NodeId peer;
  private final PathId path;
  private String lastChoice = "";
  private String lastTransport = "";

  TransportReport(PeerServices services, NodeId peer, PathId path) {
    this.services = services;
    this.peer = peer;
    this.path = path;
  }

  void onConnected(String transport, Collection<String> refusals) {
    String choice = transport + ". " + String.join(". ", refusals);
    List<String> order = services.devices().transports();
    boolean again = !lastTransport.isEmpty();
    boolean slower = again && order.indexOf(transport) > order.indexOf(lastTransport);
    boolean secondary = path.hasChannel() || path.stripe() != 0;
    LOG.atLevel(
            slower ? Level.WARN : secondary || choice.equals(lastChoice) ? Level.DEBUG : Level.INFO)
        .log("{} reaches {} over {}", services.node().id(), peer, choice.strip());
    if (again) {
      services.meters().onReconnected(transport);
    }
    if (!secondary) {
      order
          .subList(0, order.indexOf(transport))
          .forEach(skipped -> services.meters().onFallback(transport, skipped));
    }
    lastChoice = choice;
    lastTransport = transport;
  }
}
