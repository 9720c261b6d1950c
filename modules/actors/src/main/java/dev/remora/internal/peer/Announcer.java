package dev.remora.internal.peer;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaConnection;
import dev.remora.RdmaEvent;
import dev.remora.internal.value.Connection;
import dev.remora.internal.value.NodeId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.util.ByteString;

/** Publishes the events of one peer's connections. It lives inside a {@link Peer}. */
final class Announcer {
  private final Consumer<RdmaEvent> events;
  private final NodeId peer;

  /** The transport of each connection that is up, by whether it is the outbound one. */
  private final Map<Boolean, String> up = new HashMap<>();

  private ByteString userData = ByteString.emptyByteString();

  Announcer(Consumer<RdmaEvent> events, NodeId peer) {
    this.events = events;
    this.peer = peer;
  }

  /** That connection, if it is up, once its state is known. Any thread may apply the function. */
  Optional<Function<String, RdmaConnection>> describe(boolean outbound) {
    ByteString data = userData;
    return Optional.ofNullable(up.get(outbound))
        .map(
            transport ->
                state ->
                    VALUES.connection(
                        new Connection(peer.address(), outbound, transport, state, data)));
  }

  Optional<RdmaConnection> ready(boolean outbound) {
    return describe(outbound).map(it -> it.apply("RTS"));
  }

  void onUp(boolean outbound, String transport) {
    up.put(outbound, transport);
    announce(outbound);
  }

  void onDown(boolean outbound, String why) {
    describe(outbound).ifPresent(it -> events.accept(VALUES.disconnected(it.apply("ERR"), why)));
    up.remove(outbound);
  }

  void onUserData(ByteString data) {
    if (!data.equals(userData)) {
      userData = data;
      announce(false);
    }
  }

  private void announce(boolean outbound) {
    ready(outbound).ifPresent(connection -> events.accept(VALUES.connected(connection)));
  }
}
