package dev.remora.internal.benchmarks.pair;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.util.Map;
import java.util.Optional;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.event.Logging;
import org.slf4j.LoggerFactory;

/** Starts the actor systems of each JVM. */
final class Nodes {
  /** With this setting a node has {@code plain.conf} in place of {@code node.conf}. */
  static final String PLAIN = "pair.plain";

  private Nodes() {}

  /** System properties override {@code node.conf}, but not the arguments. */
  static Config config(String transport, String host, Config settings) {
    boolean plain = settings.hasPath(PLAIN) || ConfigFactory.defaultOverrides().hasPath(PLAIN);
    return ConfigFactory.parseMap(
            Map.of("remora.transport", transport, "pekko.remote.artery.canonical.hostname", host))
        .withFallback(settings)
        .withFallback(ConfigFactory.defaultOverrides())
        .withFallback(ConfigFactory.parseResources(Nodes.class, plain ? "plain.conf" : "node.conf"))
        .withFallback(ConfigFactory.defaultReferenceUnresolved())
        .resolve();
  }

  static <T> ActorSystem<T> start(Behavior<T> guardian, Config config) {
    // SLF4J warns if several threads ask for the first logger at once.
    LoggerFactory.getILoggerFactory();
    return ActorSystem.create(guardian, "remora", config);
  }

  /** Stops without warnings, and without leaving the cluster, which would wait for dead nodes. */
  static void stop(ActorSystem<?> system) {
    system.classicSystem().eventStream().setLogLevel(Logging.ErrorLevel());
    CoordinatedShutdown.get(system)
        .run(
            CoordinatedShutdown.unknownReason(),
            Optional.of(CoordinatedShutdown.PhaseBeforeActorSystemTerminate()))
        .toCompletableFuture()
        .join();
  }
}
