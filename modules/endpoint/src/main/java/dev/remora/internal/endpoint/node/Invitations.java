package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Invite;
import dev.remora.internal.endpoint.Protocol.Replicate;
import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.PeerMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.jspecify.annotations.Nullable;

/**
 * Tells a seed that is missing from this node's cluster that the cluster still exists. A seed that
 * is started again knows nothing of it, and would found a second one beside it.
 */
final class Invitations {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final Roster roster;
  private final ActorSystem system;
  private final HostPort seed;

  /** The run of the seed that was a member last. */
  private @Nullable NodeKey last;

  private Invitations(Parts parts, HostPort seed) {
    roster = parts.roster();
    system = parts.caller().system().classicSystem();
    this.seed = seed;
  }

  /** They end with the node's actor system. */
  static void start(Parts parts) {
    parts.settings().seeds().forEach(it -> Parts.BLOCKING.execute(new Invitations(parts, it)::run));
  }

  private void run() {
    while (!system.whenTerminated().isCompleted()) {
      List<HostPort> spellings = seed.spellings();
      if (spellings.contains(HostPort.parse(roster.self().address()))) {
        return;
      }
      if (roster.isMember()) {
        inviteIfMissing(spellings);
      }
      LockSupport.parkNanos(INTERVAL.toNanos());
    }
  }

  private void inviteIfMissing(List<HostPort> spellings) {
    Optional<NodeKey> member =
        roster.others().stream()
            .filter(it -> spellings.contains(HostPort.parse(it.address())))
            .findAny();
    last = member.orElse(last);
    // A silent member's machine may have been restarted.
    if (!member.map(roster::isSilent).orElseGet(this::listens)) {
      return;
    }
    spellings.forEach(
        it -> send(it, "/system/" + Protocol.JOINING, new Invite(roster.self().address())));
    // The invitations keep that run in quarantine, where it would never learn of its removal.
    if (member.isEmpty() && last != null && roster.isMember()) {
      send(
          HostPort.parse(last.address()),
          "/user/" + Protocol.REGISTRY,
          new Replicate(roster.self(), last, new PeerMessage.Expelled()));
    }
  }

  /** Only a selection passes the quarantine of a node that has been removed. */
  private void send(HostPort node, String path, Protocol.Message message) {
    system.actorSelection(node.toAddress() + path).tell(message, ActorRef.noSender());
  }

  /** Remoting would log each connection that fails. */
  private boolean listens() {
    try (var _ = seed.connect(INTERVAL)) {
      return true;
    } catch (IOException | Problem _) {
      return false;
    }
  }
}
