package dev.remora.internal.remoting.route;

import dev.remora.internal.remoting.codec.RemotingMeters;
import java.util.Objects;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs and counts which way one peer's messages go, when that changes. It lives inside a {@link
 * RouteActor}.
 */
final class RouteReport {
  private static final Logger LOG = LoggerFactory.getLogger(RouteReport.class);

  private final RemotingMeters meters;
  private final Address self;
  private final Address peer;
  private @Nullable String way;

  RouteReport(RemotingMeters meters, Address self, Address peer) {
    this.meters = meters;
    this.self = self;
    this.peer = peer;
  }

  void onLane(String transport) {
    if (change(transport)) {
      LOG.info("Actor messages from {} to {} go over {}", self, peer, transport);
    }
  }

  void onArtery(Level level, String why) {
    if (change(RemotingMeters.ARTERY)) {
      LOG.atLevel(level)
          .log(
              "Actor messages from {} to {} go over Artery, with its size limit: {}",
              self,
              peer,
              why);
    }
  }

  void onLaneEnded(Level level, String why) {
    LOG.atLevel(level).log("The lane from {} to {} has ended: {}", self, peer, why);
  }

  /** They get no {@code Dropped}, because they may have arrived. Any thread may call this. */
  void onInDoubt(int count) {
    if (count > 0) {
      meters.onInDoubt(count);
      LOG.info(
          "{} messages from {} to {} may not have arrived, because that node has not confirmed"
              + " them",
          count,
          self,
          peer);
    }
  }

  void onStop() {
    change(null);
  }

  private boolean change(@Nullable String next) {
    boolean changed = !Objects.equals(way, next);
    meters.onRerouted(way, next);
    way = next;
    return changed;
  }
}
