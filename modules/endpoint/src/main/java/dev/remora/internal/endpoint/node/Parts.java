package dev.remora.internal.endpoint.node;

import dev.remora.Rdma;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.typed.Cluster;

/** What a node's actors, meters and routes share. */
record Parts(EndpointSettings settings, Rdma rdma, Roster roster, Capacity capacity, Shelf shelf) {
  static Parts of(ActorSystem<?> system, EndpointSettings settings) {
    Rdma rdma = Rdma.get(system);
    return new Parts(
        settings,
        rdma,
        new Roster(Cluster.get(system)),
        new Capacity(rdma, HostPort.of(system.address()), settings.capacityBytes()),
        new Shelf());
  }
}
