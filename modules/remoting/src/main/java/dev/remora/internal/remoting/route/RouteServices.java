package dev.remora.internal.remoting.route;

import dev.remora.internal.manager.Lanes;
import dev.remora.internal.remoting.codec.RemotingMeters;
import dev.remora.internal.remoting.codec.RemotingSettings;
import dev.remora.internal.remoting.codec.Sending;
import dev.remora.internal.remoting.lane.QueueBudget;
import dev.remora.internal.remoting.pekko.Artery;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * What every route of a node is given. All of it is thread-safe.
 *
 * @param sending is made at its first use, because serializers cannot be while Artery starts
 * @param lanes completes when Remora has started
 */
public record RouteServices(
    RemotingSettings settings,
    Artery artery,
    Supplier<Sending> sending,
    RemotingMeters meters,
    QueueBudget budget,
    CompletableFuture<Lanes> lanes) {

  /** Sends an ordinary message over Artery. */
  public void bypass(Object message, @Nullable ActorRef sender, ActorRef recipient) {
    meters.onSent(RemotingMeters.ARTERY);
    artery.send(message, sender, recipient);
  }
}
