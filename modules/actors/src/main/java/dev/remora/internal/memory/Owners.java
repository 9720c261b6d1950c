package dev.remora.internal.memory;

import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/** Watches the actors that own regions. It lives inside the {@link Regions} actor. */
final class Owners {
  private final ActorContext<RegionCommand> context;
  private final ClusterView cluster;
  private final Map<ActorRef<?>, Set<RegionState>> owned = new HashMap<>();

  Owners(ActorContext<RegionCommand> context) {
    this.context = context;
    cluster = new ClusterView(context.getSystem());
  }

  /** Refuses an owner whose termination this node would never learn of. */
  void requireWatchable(@Nullable ActorRef<?> owner) {
    if (owner != null && !cluster.canWatch(owner.path().address())) {
      throw new TransportException(
          Fault.INVALID,
          "the owner %s cannot be watched from here, because its node is no member of this cluster or remoting is in untrusted mode; name a local owner, or use withLease"
              .formatted(owner.path()));
    }
  }

  void add(RegionState region, ActorRef<?> owner) {
    if (!owned.containsKey(owner)) {
      context.watchWith(owner, new RegionCommand.OwnerStopped(owner));
      owned.put(owner, new HashSet<>());
    }
    of(owner).add(region);
    region.owner = owner;
  }

  void remove(RegionState region) {
    ActorRef<?> owner = region.owner;
    region.owner = null;
    if (owner != null && of(owner).remove(region) && of(owner).isEmpty()) {
      owned.remove(owner);
      context.unwatch(owner);
    }
  }

  Set<RegionState> of(ActorRef<?> owner) {
    return owned.getOrDefault(owner, Set.of());
  }
}
