package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Invite;
import dev.remora.internal.endpoint.Protocol.Peer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * Tells the seeds that are missing from this node's cluster that it still exists. A seed that is
 * started again knows nothing of it, and would found a second one beside it.
 */
final class Invitations {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final Parts parts;
  private final ActorSystem<?> system;

  private Invitations(Parts parts) {
    this.parts = parts;
    system = parts.caller().system();
  }

  /** They end with the node's actor system. */
  static void start(Parts parts) {
    var invitations = new Invitations(parts);
    parts.settings().seeds().forEach(it -> Parts.BLOCKING.execute(() -> invitations.keepUp(it)));
  }

  private void keepUp(HostPort seed) {
    while (!system.whenTerminated().isCompleted()) {
      if (parts.roster().isMember()) {
        inviteIfMissing(seed);
      }
      LockSupport.parkNanos(INTERVAL.toNanos());
    }
  }

  private void inviteIfMissing(HostPort seed) {
    List<HostPort> spellings = seed.spellings();
    Optional<Peer> member =
        parts.roster().peers().stream()
            .filter(it -> spellings.contains(HostPort.parse(it.address())))
            .findAny();
    // A silent member's machine may have been restarted.
    if (member.map(it -> !it.reachable()).orElseGet(() -> listens(seed))) {
      var invite = new Invite(parts.self().address());
      // Only a selection passes the quarantine of the seed's earlier run.
      spellings.forEach(
          it ->
              system
                  .classicSystem()
                  .actorSelection(it.toAddress() + "/system/" + Protocol.JOINING)
                  .tell(invite, org.apache.pekko.actor.ActorRef.noSender()));
    }
  }

  /** Remoting would log each connection that fails. */
  private static boolean listens(HostPort seed) {
    try (var _ = seed.connect(INTERVAL)) {
      return true;
    } catch (IOException | Problem _) {
      return false;
    }
  }
}
