package dev.remora.internal.endpoint.node;

import com.typesafe.config.Config;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaRegion;
import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Installation;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Termination;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.JoinSeedNodes;

/** A running node of the endpoint service. */
public final class EndpointNode implements AutoCloseable {
  private static final String MANAGEMENT = "pekko.management.http.";

  private final CompletableFuture<Done> ready = new CompletableFuture<>();
  private final CompletableFuture<Parts> parts = new CompletableFuture<>();
  private final EndpointSettings settings;
  private final Routes routes;
  private final ActorSystem<Void> system;
  private final Termination termination;

  private EndpointNode(
      EndpointSettings settings, Config config, ClassLoader loader, Routes routes) {
    this.settings = settings;
    this.routes = routes;
    PrometheusMeterRegistry registry = NodeMeters.newRegistry();
    system =
        ActorSystem.create(
            Behaviors.setup(this::guard),
            Protocol.SYSTEM,
            ActorSystemSetup.create(
                BootstrapSetup.create(config).withClassloader(loader),
                RdmaMetricsSetup.create(registry)));
    termination = new Termination(system);
    try {
      NodeMeters.add(registry, parts.join(), system.address());
      // A node without a transport would be ready, and then fail every put.
      parts.join().rdma().allocate(1).thenCompose(RdmaRegion::release).toCompletableFuture().join();
      routes.serve(registry, () -> ready.isDone() && parts.join().roster().isMember());
      if (!settings.bootstrap()) {
        join();
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns when it listens, which is before it has joined. Throws why it cannot. */
  public static EndpointNode start(Configuration configuration) {
    EndpointSettings settings = configuration.settings();
    HostPort address = settings.address();
    ClassLoader loader =
        settings.bootstrap() ? Installation.withBootstrap() : EndpointNode.class.getClassLoader();
    Config config = configuration.ofNode(address, loader);
    address.checkReachable();
    bound(config, "pekko.remote.artery.bind.", address).checkFree("--port or --host");
    if (settings.bootstrap()) {
      var management =
          new HostPort(
              config.getString(MANAGEMENT + "hostname"), config.getInt(MANAGEMENT + "port"));
      bound(config, MANAGEMENT + "bind-", management).checkFree(MANAGEMENT + "port");
    }
    Routes routes;
    try {
      routes = new Routes(settings.httpHost(), settings.httpPort());
    } catch (IOException e) {
      throw new HostPort(settings.httpHost(), settings.httpPort())
          .cannotListen(e, "--http-port or --http-host");
    }
    try {
      return new EndpointNode(settings, config, loader, routes);
    } catch (RuntimeException e) {
      routes.close();
      throw e;
    }
  }

  public HostPort address() {
    return HostPort.of(system.address());
  }

  public HostPort httpAddress() {
    return new HostPort(HostPort.canonical(settings.httpHost()), routes.port());
  }

  /** Completes when it has joined, and knows every other node's store. */
  public CompletionStage<Done> whenReady() {
    return ready;
  }

  public CompletionStage<Done> whenStopped() {
    return termination.whenStopped();
  }

  /** Leaves the cluster, and returns when all has stopped. */
  @Override
  public void close() {
    termination.stop();
    routes.close();
  }

  private void join() {
    Address self = system.address();
    List<Address> seeds =
        settings.seeds().stream()
            .map(HostPort::spellings)
            .flatMap(it -> it.contains(self) ? Stream.of(self) : it.stream())
            .toList();
    Cluster.get(system).manager().tell(new JoinSeedNodes(seeds.isEmpty() ? List.of(self) : seeds));
  }

  /** It handles no {@code Terminated}, so the node stops with any of its children. */
  private Behavior<Void> guard(ActorContext<Void> context) {
    Parts made =
        parts.completeAsync(() -> Parts.of(context.getSystem(), settings), Runnable::run).join();
    context.watch(context.spawn(Store.create(made), "store"));
    context.watch(context.spawn(Directory.create(made, ready), Protocol.DIRECTORY));
    context.watch(context.spawn(MemberLog.create(), "member-log"));
    if (context
        .getSystem()
        .settings()
        .config()
        .getString("pekko.cluster.downing-provider-class")
        .isEmpty()) {
      context.watch(context.spawn(Downing.create(settings.downAfter()), "downing"));
    }
    return Behaviors.receiveMessage(_ -> Behaviors.unhandled());
  }

  /** Pekko listens where it is reached, unless the settings that start so say otherwise. */
  private static HostPort bound(Config config, String prefix, HostPort reached) {
    return new HostPort(
        config.getString(prefix + "hostname").isEmpty()
            ? reached.host()
            : config.getString(prefix + "hostname"),
        config.getString(prefix + "port").isEmpty()
            ? reached.port()
            : config.getInt(prefix + "port"));
  }
}
