package dev.remora.internal.endpoint.client;

import com.typesafe.config.Config;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Lock;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Located;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToStore;
import dev.remora.internal.endpoint.Termination;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** An actor system that has found a node. Its methods block, and throw a {@link RunFailure}. */
public final class Client implements AutoCloseable {
  private final ActorSystem<Void> system;
  private final Termination termination;
  private final Caller caller;
  private final List<Peer> peers;
  private final Set<Visit> visits = ConcurrentHashMap.newKeySet();
  private final Thread hook = new Thread(() -> visits.forEach(Visit::close), "end-visits");

  private Client(ActorSystem<Void> system, EndpointSettings settings, HostPort seed) {
    this.system = system;
    caller = new Caller(system, settings);
    termination = new Termination(system);
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      peers = locate(seed);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Takes the first seed that listens.
   *
   * @param seeds if empty, the configured node and its seeds
   * @param host where nodes reach this client; if null, its address on the route to the seed
   */
  public static Client connect(
      Configuration configuration, List<HostPort> seeds, @Nullable String host) {
    EndpointSettings settings = configuration.settings();
    HostPort seed =
        firstListening(
            seeds.isEmpty()
                ? Stream.concat(Stream.of(settings.address()), settings.seeds().stream())
                    .distinct()
                    .toList()
                : seeds,
            settings.answerTimeout());
    Config config = configuration.ofClient(host == null ? seed.ownHostTowards() : checkedOwn(host));
    ActorSystem<Void> system =
        ActorSystem.create(
            Behaviors.empty(),
            "remora-client",
            Lock.ofClient(settings, config, seed).applyTo(config));
    return new Client(system, settings, seed);
  }

  public ActorSystem<?> system() {
    return system;
  }

  /** The node that was found, and then the others of its cluster. */
  public List<Peer> peers() {
    return peers;
  }

  /** The address of the node that was found. */
  String node() {
    return peers.getFirst().address();
  }

  Caller caller() {
    return caller;
  }

  /** Its session also ends when this process gets a signal. */
  Visit visit(String node, Function<ActorRef<Reply>, ToStore> begin, Duration patience) {
    var visit = new Visit(caller, node, begin, patience);
    visits.removeIf(Visit::isClosed);
    visits.add(visit);
    return visit;
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      return;
    }
    termination.stop();
  }

  private List<Peer> locate(HostPort seed) {
    var first = new CompletableFuture<Located>();
    for (HostPort spelling : seed.spellings()) {
      var _ =
          caller
              .ask(
                  spelling.toString(),
                  Protocol.DIRECTORY,
                  replyTo -> new Locate(Protocol.VERSION, replyTo),
                  Located.class,
                  caller.settings().silenceTimeout())
              .whenComplete(
                  (located, thrown) -> {
                    if (thrown == null) {
                      first.complete(located);
                    } else {
                      first.completeExceptionally(thrown);
                    }
                  });
    }
    Located located =
        Caller.inTime(first)
            .orElseThrow(
                () ->
                    new Problem(
                        Problem.Kind.NO_NODE,
                        "something listens at %s, but no node answers; spell the host as that node's --host does, and let it reach this client at %s"
                            .formatted(seed, HostPort.of(system.address()))));
    if (located.version() != Protocol.VERSION) {
      throw new RunFailure(Protocol.otherRelease(seed.toString()));
    }
    if (located.peers().isEmpty()) {
      throw new Problem(
          Problem.Kind.NO_NODE,
          "the node %s is joining or leaving its cluster; see its log".formatted(seed));
    }
    return located.peers();
  }

  private static String checkedOwn(String host) {
    var own = new HostPort(HostPort.canonical(host), 0);
    own.checkReachable();
    own.checkFree("--host");
    return own.host();
  }

  /** Remoting would only fall silent, and takes a while to start. */
  private static HostPort firstListening(List<HostPort> seeds, Duration timeout) {
    List<String> refusals = new ArrayList<>();
    for (HostPort seed : seeds) {
      try (var _ = seed.connect(timeout)) {
        return seed;
      } catch (IOException | Problem e) {
        refusals.add(seed + " (" + e.getMessage() + ")");
      }
    }
    throw new Problem(
        Problem.Kind.NO_NODE,
        "there is no node at %s; start one with remora node, or name another with --seed"
            .formatted(String.join(" or ", refusals)));
  }
}
