package dev.remora.internal.endpoint.node;

import com.typesafe.config.Config;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaRegion;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Termination;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * One actor system of a node. Pekko takes no member back that it has removed, so a node may have
 * several in turn.
 */
final class Incarnation {
  final PrometheusMeterRegistry meters = NodeMeters.newRegistry();
  final Parts parts;
  final Termination termination;

  private final ActorSystem<Parts> system;

  /** Returns when it listens, and has yet to join. */
  Incarnation(EndpointSettings settings, Config config) {
    var made = new CompletableFuture<Parts>();
    system =
        ActorSystem.create(
            guardian(settings, made),
            Protocol.SYSTEM,
            ActorSystemSetup.create(
                BootstrapSetup.create(config), RdmaMetricsSetup.create(meters)));
    termination = new Termination(system);
    try {
      parts = made.join();
      system.tell(parts);
      NodeMeters.add(meters, parts, system.address());
      // A node without a transport would be ready, and then fail every put.
      parts.rdma().allocate(1).thenCompose(RdmaRegion::release).toCompletableFuture().join();
    } catch (RuntimeException e) {
      termination.stop();
      throw e;
    }
  }

  HostPort address() {
    return HostPort.of(system.address());
  }

  boolean wasRemoved() {
    return CoordinatedShutdown.get(system)
        .getShutdownReason()
        .equals(Optional.of(CoordinatedShutdown.clusterDowningReason()));
  }

  /** It handles no {@code Terminated}, so the system stops with any of its children. */
  private static Behavior<Parts> guardian(
      EndpointSettings settings, CompletableFuture<Parts> made) {
    return Behaviors.setup(
        context -> {
          context.watch(context.spawn(RegistryActor.create(settings, made), Protocol.REGISTRY));
          context.watch(context.spawn(MemberLog.create(), "member-log"));
          return Behaviors.receiveMessage(
              parts -> {
                context.watch(context.spawn(Store.create(parts), Protocol.STORE));
                context.watch(context.spawn(Directory.create(parts.roster()), Protocol.DIRECTORY));
                return Behaviors.same();
              });
        });
  }
}
