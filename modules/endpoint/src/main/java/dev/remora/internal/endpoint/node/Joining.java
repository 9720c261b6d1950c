package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Invite;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Located;
import dev.remora.internal.endpoint.client.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.cluster.typed.JoinSeedNodes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins a node to its seeds' cluster. Pekko lets the first seed found one when the others are
 * silent, so a restart during a split would make two for good. Here it waits for them, and for the
 * {@link Invitations} of members that are no seeds.
 */
final class Joining {
  private static final Logger LOG = LoggerFactory.getLogger(Joining.class);
  private static final Duration RETRY = Duration.ofMillis(500);

  private static final Duration LONG_WAIT = Duration.ofSeconds(30);

  /** So many take 10 s, which is longer than gossip needs to tell of a new member. */
  private static final int INVITES_OF_A_STRANGER = 20;

  private final Parts parts;
  private final Cluster cluster;
  private final HostPort self;

  /** The other seeds, and the members that have invited this node. */
  private final Set<HostPort> others = new CopyOnWriteArraySet<>();

  private int strangeInvites;

  Joining(Parts parts) {
    this.parts = parts;
    ActorSystem<?> system = parts.caller().system();
    cluster = Cluster.get(system);
    self = HostPort.of(system.address());
    system.systemActorOf(
        Behaviors.<Invite>receiveMessage(this::onInvite), Protocol.JOINING, Props.empty());
    Invitations.start(parts);
    system.scheduler().scheduleOnce(LONG_WAIT, this::explainWait, system.executionContext());
  }

  private void explainWait() {
    if (!parts.roster().isMember() && !cluster.isTerminated()) {
      LOG.warn(
          "This node has not joined yet. Either no seed is a member, or the cluster still has this"
              + " node's earlier run, which it cannot remove while another node is silent. Then"
              + " bring that node back, run remora recover, or give this node another --port");
    }
  }

  /** Founds a cluster if there are no seeds, or if this node is the first, and no other has one. */
  void joinOrFound(List<HostPort> seeds) {
    join(seeds);
    if (seeds.isEmpty() || seeds.getFirst().spellings().contains(self)) {
      Parts.BLOCKING.execute(this::foundUnlessAnotherHas);
    }
  }

  synchronized void join(List<HostPort> seeds) {
    if (others.addAll(seeds.stream().filter(it -> !it.spellings().contains(self)).toList())) {
      cluster
          .manager()
          .tell(
              new JoinSeedNodes(
                  others.stream()
                      .flatMap(it -> it.spellings().stream())
                      .map(HostPort::toAddress)
                      .toList()));
    }
  }

  private Behavior<Invite> onInvite(Invite invite) {
    if (!parts.roster().isMember()) {
      Parts.BLOCKING.execute(() -> join(List.of(HostPort.parse(invite.member()))));
    } else if (parts.roster().peers().stream().noneMatch(it -> it.address().equals(invite.member()))
        && ++strangeInvites == INVITES_OF_A_STRANGER) {
      LOG.error(
          "{} has this node as a seed, but is in another cluster. To make them one, save the"
              + " buffers of this cluster, and restart its nodes with --seed {}",
          invite.member(),
          invite.member());
    }
    return Behaviors.same();
  }

  private void foundUnlessAnotherHas() {
    // No member can have a random port among its seeds.
    if (parts.settings().address().port() != 0) {
      awaitInvitations();
    }
    for (int tries = 1; !parts.roster().isMember() && !cluster.isTerminated(); tries++) {
      List<HostPort> unsure = others.stream().filter(it -> !hasNoCluster(it)).toList();
      if (unsure.isEmpty()) {
        cluster.manager().tell(Join.create(self.toAddress()));
        return;
      }
      if (tries % 20 == 4) {
        LOG.warn(
            "This node founds no cluster while {} may have one. Start that node, or start this one"
                + " without seeds",
            unsure.getFirst());
      }
      LockSupport.parkNanos(RETRY.toNanos());
    }
  }

  private void awaitInvitations() {
    try {
      Thread.sleep(parts.settings().answerTimeout());
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private boolean hasNoCluster(HostPort seed) {
    Duration patience = parts.settings().answerTimeout();
    try (var _ = seed.connect(patience)) {
      return seed.spellings().stream()
          .flatMap(
              it ->
                  Caller.inTime(
                      parts
                          .caller()
                          .ask(
                              it.toString(),
                              Protocol.DIRECTORY,
                              replyTo -> new Locate(Protocol.VERSION, replyTo),
                              Located.class,
                              patience))
                      .stream())
          .anyMatch(it -> it.peers().isEmpty());
    } catch (IOException | Problem e) {
      return HostPort.isRefusal(e);
    }
  }
}
