package dev.remora.internal.endpoint.client;

import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Reply;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;

/** Asks nodes, for a client or for another node. */
public record Caller(ActorSystem<?> system, EndpointSettings settings) {
  /** Fails with the node's refusal, or with a {@link TimeoutException}. */
  public <T, R extends Reply> CompletableFuture<R> ask(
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

  /** As the other, of an actor below that node's {@code /user}. */
  public <T, R extends Reply> CompletableFuture<R> ask(
      String node,
      String actor,
      Function<ActorRef<Reply>, T> request,
      Class<R> expected,
      Duration timeout) {
    return ask(HostPort.parse(node).<T>actor(system, actor), request, expected, timeout);
  }

  /** Waits for an answer; empty if none came. */
  public static <R> Optional<R> inTime(CompletableFuture<R> answer) {
    try {
      return Optional.of(answer.join());
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        return Optional.empty();
      }
      throw Problem.from(e);
    }
  }

  /** Waits for the answer of that node, which must come. */
  static <R> R await(String node, CompletableFuture<R> answer) {
    return inTime(answer).orElseThrow(() -> silent(node));
  }

  static Problem silent(String node) {
    return new Problem(Problem.Kind.NO_NODE, "the node " + node + " has stopped answering");
  }
}
