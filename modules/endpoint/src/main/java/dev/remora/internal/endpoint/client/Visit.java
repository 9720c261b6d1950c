package dev.remora.internal.endpoint.client;

import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.Protocol.Alive;
import dev.remora.internal.endpoint.Protocol.BeginBench;
import dev.remora.internal.endpoint.Protocol.End;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToSession;
import dev.remora.internal.endpoint.Protocol.ToStore;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * The client's side of a session on a node. It keeps the session alive, and notices the node's
 * silence.
 */
public final class Visit implements AutoCloseable {
  private static final Duration BEAT = Duration.ofSeconds(1);

  /** Only for a message that remoting has lost, as the beats go on. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final Client client;
  private final Peer node;
  private final Opened opened;
  private final CompletableFuture<RunFailure> lost = new CompletableFuture<>();
  private final Cancellable beats;
  private final Thread hook = new Thread(this::end, "visit-end");
  private volatile long heardNanos = System.nanoTime();

  Visit(Client client, Peer node, Function<ActorRef<Reply>, ToStore> begin) {
    this.client = client;
    this.node = node;
    opened = client.call(node, begin, Opened.class);
    beats =
        client
            .system()
            .scheduler()
            .scheduleWithFixedDelay(BEAT, BEAT, this::beat, client.system().executionContext());
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Pairs the client with the node that it found, until the pair is closed. */
  public static NodePair forBenchmark(Client client) {
    var visit = new Visit(client, client.peers().getFirst(), BeginBench::new);
    return NodePair.with(
        client.system(), Objects.requireNonNull(visit.opened.keeper()), visit.lost, visit::close);
  }

  long size() {
    return opened.size();
  }

  Peer node() {
    return node;
  }

  <R extends Reply> CompletableFuture<R> ask(
      Function<ActorRef<Reply>, ToSession> request, Class<R> expected) {
    return client.ask(opened.session(), request, expected, LONGEST_WAIT);
  }

  <R> R await(CompletableFuture<R> answer) {
    CompletableFuture.anyOf(answer, lost).exceptionally(_ -> answer).join();
    if (!answer.isDone()) {
      throw lost.join();
    }
    return Client.inTime(answer).orElseThrow(() -> Client.silent(node));
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      return;
    }
    end();
  }

  /** Spares the node its wait for silence. */
  private void end() {
    beats.cancel();
    if (!lost.isDone()) {
      client
          .ask(opened.session(), End::new, Finished.class, client.settings().answerTimeout())
          .exceptionally(_ -> new Finished())
          .join();
    }
  }

  private void beat() {
    Duration patience = client.settings().silenceTimeout();
    if (System.nanoTime() - heardNanos > patience.toNanos()) {
      lost.complete(Client.silent(node));
    }
    var _ =
        client
            .ask(opened.session(), Alive::new, Finished.class, patience)
            .thenRun(() -> heardNanos = System.nanoTime());
  }
}
