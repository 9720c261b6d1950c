package dev.remora.internal.peer;

import dev.remora.RdmaConnection;
import dev.remora.RdmaEvent;
import dev.remora.RdmaInternals;
import dev.remora.internal.metrics.ConnectionMeters;
import dev.remora.internal.model.Connection;
import dev.remora.internal.model.NodeId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Publishes and counts the events of one peer's connections. It lives inside a {@link Peer}. */
final class Announcer {
  private final Consumer<RdmaEvent> events;
  private final NodeId peer;
  private final ConnectionMeters meters;

  /** The transport of each connection that is up, by whether it is the outbound one. */
  private final Map<Boolean, String> up = new HashMap<>();

  private ByteString userData = ByteString.emptyByteString();

  Announcer(Consumer<RdmaEvent> events, ConnectionMeters meters, NodeId peer) {
    this.meters = meters;
    this.events = events;
    this.peer = peer;
  }

  /**
   * Returns a function from a state to that connection's description, or empty if the connection is
   * down. Any thread may apply the function.
   */
  Optional<Function<String, RdmaConnection>> describe(boolean outbound) {
    return describe(outbound, "", 0);
  }

  Optional<Function<String, RdmaConnection>> describe(boolean outbound, String route, long bytes) {
    ByteString data = userData;
    return Optional.ofNullable(up.get(outbound))
        .map(
            transport ->
                state ->
                    RdmaInternals.connection(
                        new Connection(peer.address(), outbound, transport, state, data),
                        0,
                        route,
                        bytes));
  }

  Optional<RdmaConnection> ready(boolean outbound) {
    return describe(outbound).map(it -> it.apply("RTS"));
  }

  void onUp(boolean outbound, String transport) {
    uncount(up.put(outbound, transport), outbound);
    meters.onUp(transport, outbound);
    announce(outbound);
  }

  void onDown(boolean outbound, String why) {
    describe(outbound)
        .ifPresent(it -> events.accept(RdmaInternals.disconnected(it.apply("ERR"), why)));
    uncount(up.remove(outbound), outbound);
  }

  private void uncount(@Nullable String transport, boolean outbound) {
    if (transport != null) {
      meters.onDown(transport, outbound);
    }
  }

  void onUserData(ByteString data) {
    if (!data.equals(userData)) {
      userData = data;
      announce(false);
    }
  }

  private void announce(boolean outbound) {
    ready(outbound).ifPresent(connection -> events.accept(RdmaInternals.connected(connection)));
  }
}
