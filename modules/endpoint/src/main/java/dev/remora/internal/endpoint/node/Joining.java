package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Located;
import dev.remora.internal.endpoint.client.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;
import org.apache.pekko.cluster.typed.JoinSeedNodes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins a node to its seeds' cluster. Pekko lets the first seed found one when the others are
 * silent, so a restart during a split would make two for good. Here it waits for them.
 */
final class Joining {
  private static final Logger LOG = LoggerFactory.getLogger(Joining.class);
  private static final Duration RETRY = Duration.ofMillis(500);

  private final Parts parts;
  private final Cluster cluster;
  private final HostPort self;

  Joining(Parts parts) {
    this.parts = parts;
    cluster = Cluster.get(parts.caller().system());
    self = HostPort.of(parts.caller().system().address());
  }

  /** Founds a cluster if there are no seeds, or if this node is the first and no other has one. */
  void joinOrFound(List<HostPort> seeds) {
    List<HostPort> others = join(seeds);
    if (seeds.isEmpty() || seeds.getFirst().spellings().contains(self)) {
      Parts.BLOCKING.execute(() -> foundUnlessAnyOf(others));
    }
  }

  /** Returns the seeds other than this node. */
  List<HostPort> join(List<HostPort> seeds) {
    List<HostPort> others = seeds.stream().filter(it -> !it.spellings().contains(self)).toList();
    if (!others.isEmpty()) {
      cluster
          .manager()
          .tell(
              new JoinSeedNodes(
                  others.stream()
                      .flatMap(it -> it.spellings().stream())
                      .map(HostPort::toAddress)
                      .toList()));
    }
    return others;
  }

  private void foundUnlessAnyOf(List<HostPort> others) {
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
