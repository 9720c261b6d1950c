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
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.pattern.Patterns;

/** Asks nodes, for a client or for another node. */
public record Caller(ActorSystem<?> system, EndpointSettings settings) {
  /** Fails with the node's refusal, or with a {@link TimeoutException}. */
  public <T, R extends Reply> CompletableFuture<R> ask(
      ActorRef<T> target,
      Function<ActorRef<Reply>, T> request,
      Class<R> expected,
      Duration timeout) {
    return as(
        expected, AskPattern.<T, Reply>ask(target, request::apply, timeout, system.scheduler()));
  }

  /**
   * As the other, of an actor below that node's {@code /user}. It goes to a selection, because
   * nothing else reaches a node at an address whose earlier node has been quarantined, as one that
   * stops is.
   */
  public <T, R extends Reply> CompletableFuture<R> ask(
      String node,
      String actor,
      Function<ActorRef<Reply>, T> request,
      Class<R> expected,
      Duration timeout) {
    var selection =
        system.classicSystem().actorSelection(HostPort.parse(node).toAddress() + "/user/" + actor);
    return as(
        expected,
        Patterns.askWithReplyTo(
            selection, replyTo -> request.apply(Adapter.toTyped(replyTo)), timeout));
  }

  private static <R> CompletableFuture<R> as(Class<R> expected, CompletionStage<?> answer) {
    return answer
        .toCompletableFuture()
        .thenApply(
            reply -> {
              if (reply instanceof Refused(Problem.Kind kind, String message)) {
                throw new Problem(kind, message);
              }
              return expected.cast(reply);
            });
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
