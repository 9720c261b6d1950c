package dev.remora.internal.endpoint.node;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Lock;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pekko.Done;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running node of the endpoint service. If its cluster removes it, it joins again as a new one.
 */
public final class EndpointNode implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointNode.class);
  private static final String MANAGEMENT = "pekko.management.http.";

  private final CompletableFuture<Done> ready = new CompletableFuture<>();
  private final CompletableFuture<Done> stopped = new CompletableFuture<>();
  private final EndpointSettings settings;
  private final Config config;
  private final Routes routes;
  private volatile Incarnation current;
  private boolean closed;

  private EndpointNode(EndpointSettings settings, Config config, Routes routes) {
    this.settings = settings;
    this.routes = routes;
    current = new Incarnation(settings, config);
    this.config =
        config.withValue(
            "pekko.remote.artery.canonical.port", ConfigValueFactory.fromAnyRef(address().port()));
    routes.serve(() -> current.meters.scrape(), () -> current.parts.roster().isServing());
    follow(joining -> joining.joinOrFound(settings.seeds()));
  }

  /** Returns when it listens, which is before it has joined. Throws why it cannot. */
  public static EndpointNode start(Configuration configuration) {
    EndpointSettings settings = configuration.settings();
    HostPort address = settings.address();
    Config config = configuration.ofNode(address, EndpointNode.class.getClassLoader());
    address.checkReachable();
    HostPort bound = bound(config, "pekko.remote.artery.bind.", address);
    Lock lock = Lock.ofNode(settings, config, bound);
    bound.checkFree("--port or --host");
    settings.seeds().stream()
        .filter(it -> !it.spellings().contains(address))
        .forEach(it -> lock.checkAgainst(it, settings.answerTimeout()));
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
      return new EndpointNode(settings, lock.applyTo(config), routes);
    } catch (RuntimeException e) {
      routes.close();
      throw e;
    }
  }

  public HostPort address() {
    return current.address();
  }

  public HostPort httpAddress() {
    return new HostPort(HostPort.canonical(settings.httpHost()), routes.port());
  }

  /** Completes when it has joined, and has the table of names. */
  public CompletionStage<Done> whenReady() {
    return ready;
  }

  public CompletionStage<Done> whenStopped() {
    return stopped;
  }

  /** Hands over its buffers, leaves the cluster, and returns when all has stopped. */
  @Override
  public synchronized void close() {
    closed = true;
    current.termination.stop();
    routes.close();
  }

  private void follow(Consumer<Joining> join) {
    if (!settings.bootstrap()) {
      join.accept(new Joining(current.parts));
    }
    current.parts.roster().whenReady().thenAccept(ready::complete);
    current
        .termination
        .whenStopped()
        .thenRunAsync(this::onStopped, action -> Thread.ofPlatform().name("rejoin").start(action));
  }

  private synchronized void onStopped() {
    if (closed || !current.wasRemoved()) {
      stopped.complete(Done.done());
      return;
    }
    LOG.warn("The cluster has removed this node, which joins it again");
    List<HostPort> seeds =
        Stream.concat(current.parts.roster().lastKnown().stream(), settings.seeds().stream())
            .distinct()
            .toList();
    try {
      current = new Incarnation(settings, config);
      follow(joining -> joining.join(seeds));
    } catch (RuntimeException e) {
      LOG.error("The node cannot start again", e);
      stopped.complete(Done.done());
    }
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
