package dev.remora.internal.endpoint.node;

import dev.remora.Rdma;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.client.Caller;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorSystem;

/** What a node's actors, meters and routes share. */
record Parts(Caller caller, Rdma rdma, Roster roster, Capacity capacity, Registry registry) {
  /** For work that waits on other nodes. */
  static final Executor BLOCKING = action -> Thread.ofVirtual().start(action);

  static Parts of(
      ActorSystem<?> system, EndpointSettings settings, Roster roster, Registry registry) {
    Rdma rdma = Rdma.get(system);
    return new Parts(
        new Caller(system, settings),
        rdma,
        roster,
        new Capacity(rdma, HostPort.of(system.address()), settings.capacityBytes()),
        registry);
  }

  EndpointSettings settings() {
    return caller.settings();
  }

  NodeKey self() {
    return roster.self();
  }
}
