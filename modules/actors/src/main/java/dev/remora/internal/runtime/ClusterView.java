package dev.remora.internal.runtime;

import com.typesafe.config.Config;
import dev.remora.internal.model.NodeId;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.remote.AddressUidExtension;

/** What this node knows of its cluster and its remoting, if it has them. Thread-safe. */
public record ClusterView(ActorSystem<?> system) {
  /**
   * This node, with the UID that the cluster knows it by. Classic remoting cuts that to 32 bits.
   */
  public NodeId self() {
    var classic = (ExtendedActorSystem) system.classicSystem();
    return new NodeId(
        system.address(),
        system.address().hasLocalScope()
            ? classic.uid()
            : new AddressUidExtension(classic).longAddressUid());
  }

  public boolean hasCluster() {
    return system.settings().classicSettings().HasCluster();
  }

  public boolean isMember(NodeId node) {
    return members().anyMatch(it -> it.uniqueAddress().longUid() == node.incarnation());
  }

  public List<NodeId> otherMembers() {
    return members()
        .map(it -> new NodeId(it.address(), it.uniqueAddress().longUid()))
        .filter(it -> !it.address().equals(system.address()))
        .toList();
  }

  /** Whether this node's part in the cluster has ended, because it has left or was downed. */
  public boolean hasEnded() {
    return hasCluster() && Cluster.get(system).isTerminated();
  }

  /** Whether remoting drops actor selections and system messages that come from other nodes. */
  public boolean isUntrustedMode() {
    Config config = system.settings().config();
    boolean artery = config.getBoolean("pekko.remote.artery.enabled");
    return config.getBoolean("pekko.remote." + (artery ? "artery" : "classic") + ".untrusted-mode");
  }

  /** Whether Pekko would tell this node of the termination of an actor at that address. */
  public boolean canWatch(Address address) {
    if (address.hasLocalScope()) {
      return true;
    }
    String unsafe = "pekko.remote.use-unsafe-remote-features-outside-cluster";
    return !isUntrustedMode()
        && (system.settings().config().getBoolean(unsafe)
            || members().anyMatch(it -> it.address().equals(address)));
  }

  private Stream<Member> members() {
    return hasCluster()
        ? StreamSupport.stream(Cluster.get(system).state().getMembers().spliterator(), false)
        : Stream.empty();
  }
}
