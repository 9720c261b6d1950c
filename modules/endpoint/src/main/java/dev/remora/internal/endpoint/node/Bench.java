package dev.remora.internal.endpoint.node;

import dev.remora.RegionOptions;
import dev.remora.internal.benchmarks.pair.Keeper;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.ToSession;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/**
 * Lets a client measure against this node. Its regions count against the capacity, and go with the
 * session.
 */
record Bench(Parts parts) implements Session.Job {
  @Override
  public Opened open(ActorContext<ToSession> context) {
    RegionOptions owned = RegionOptions.defaults().withOwner(context.getSelf());
    var keeper =
        context.spawn(
            Keeper.create(parts.rdma(), size -> parts.capacity().allocate(size, owned)),
            "keeper",
            DispatcherSelector.blocking());
    return new Opened(context.getSelf(), keeper);
  }

  @Override
  public void close() {}
}
