package dev.remora.internal.endpoint.client;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Located;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToStore;
import dev.remora.internal.endpoint.Termination;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** An actor system that has found a node. Its methods block, and throw a {@link RunFailure}. */
public final class Client implements AutoCloseable {
  private final ActorSystem<Void> system;
  private final Termination termination;
  private final EndpointSettings settings;
  private final List<Peer> peers;

  private Client(ActorSystem<Void> system, EndpointSettings settings, HostPort seed) {
    this.system = system;
    this.settings = settings;
    termination = new Termination(system);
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

    ActorSystem<Void> system =
        ActorSystem.create(
            Behaviors.empty(),
            "remora-client",
            configuration.ofClient(host == null ? seed.ownHostTowards() : checkedOwn(host)));
    return new Client(system, settings, seed);
  }

  public ActorSystem<?> system() {
    return system;
  }

  /** The node that was found, and then the others of its cluster. */
  public List<Peer> peers() {
    return peers;
  }

  EndpointSettings settings() {
    return settings;
  }

  /** Fails with the node's refusal, or with a {@link TimeoutException}. */
  <T, R extends Reply> CompletableFuture<R> ask(
      ActorRef<T> target,
      Function<ActorRef<Reply>, T> request,
      Class<R> expected,
      Duration timeout) {
    return AskPattern.<T, Reply>ask(target, request::apply, timeout, system.scheduler())
        .toCompletableFuture()
        .thenApply(
            reply -> {
              if (reply instanceof Refused(Problem.Kind kind, String message)) {
                throw new Problem(kind, message);
              }
              return expected.cast(reply);
            });
  }

  /** Asks one node's store, which must answer. */
  <R extends Reply> R call(
      Peer node, Function<ActorRef<Reply>, ToStore> request, Class<R> expected) {
    ActorRef<ToStore> store = node.store();
    return Optional.ofNullable(store)
        .flatMap(it -> inTime(ask(it, request, expected, settings.silenceTimeout())))
        .orElseThrow(() -> silent(node));
  }

  /** Waits for an answer; empty if none came. */
  static <R> Optional<R> inTime(CompletableFuture<R> answer) {
    try {
      return Optional.of(answer.join());
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        return Optional.empty();
      }
      throw Problem.from(e);
    }
  }

  static Problem silent(Peer node) {
    return new Problem(
        Problem.Kind.NO_NODE, "the node " + node.address() + " has stopped answering");
  }

  @Override
  public void close() {
    termination.stop();
  }

  private List<Peer> locate(HostPort seed) {
    var first = new CompletableFuture<Located>();
    for (Address address : seed.spellings()) {
      ActorRef<Locate> directory =
          ActorRefResolver.get(system).resolveActorRef(address + "/user/" + Protocol.DIRECTORY);
      var _ =
          ask(directory, Locate::new, Located.class, settings.silenceTimeout())
              .whenComplete(
                  (located, thrown) -> {
                    if (thrown == null) {
                      first.complete(located);
                    } else {
                      first.completeExceptionally(thrown);
                    }
                  });
    }
    return inTime(first)
        .orElseThrow(
            () ->
                new Problem(
                    Problem.Kind.NO_NODE,
                    "something listens at %s, but no node answers; spell the host as that node's --host does, give --config if it uses TLS, and let it reach this client at %s"
                        .formatted(seed, HostPort.of(system.address()))))
        .peers();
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
      try (var socket = new Socket()) {
        socket.connect(
            new InetSocketAddress(HostPort.resolve(seed.host()), seed.port()),
            (int) timeout.toMillis());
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
