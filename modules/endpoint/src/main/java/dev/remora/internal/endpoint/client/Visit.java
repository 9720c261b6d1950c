package dev.remora.internal.endpoint.client;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Alive;
import dev.remora.internal.endpoint.Protocol.BeginBench;
import dev.remora.internal.endpoint.Protocol.End;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.Pulse;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToSession;
import dev.remora.internal.endpoint.Protocol.ToStore;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * The far side of a session on a node. It keeps the session alive, and notices the node's silence.
 */
public final class Visit implements AutoCloseable {
  private static final Duration BEAT = Duration.ofMillis(500);

  /** Copies of a large value take long. The beats show whether an answer is still to come. */
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  private final Caller caller;
  private final String node;
  private final Duration patience;
  private final Opened opened;
  private final CompletableFuture<RunFailure> lost = new CompletableFuture<>();
  private final Set<Runnable> onLost = ConcurrentHashMap.newKeySet();
  private final Cancellable beats;

  /** Silence is counted in beats, so that a pause of this process is not blamed on the node. */
  private final AtomicInteger silentBeats = new AtomicInteger();

  /** The beats in a row at which this side has waited for an answer, and the session owed none. */
  private final AtomicInteger idleBeats = new AtomicInteger();

  /** Blocks until the node has opened the session. */
  public Visit(
      Caller caller, String node, Function<ActorRef<Reply>, ToStore> begin, Duration patience) {
    this.caller = caller;
    this.node = node;
    this.patience = patience;
    opened = Caller.await(node, caller.ask(node, Protocol.STORE, begin, Opened.class, patience));
    beats =
        caller
            .system()
            .scheduler()
            .scheduleWithFixedDelay(BEAT, BEAT, this::beat, caller.system().executionContext());
  }

  /** Pairs the client with the node that it found, until the pair is closed. */
  public static NodePair forBenchmark(Client client) {
    Visit visit =
        client.visit(client.node(), BeginBench::new, client.caller().settings().silenceTimeout());
    return NodePair.with(
        client.system(), requireNonNull(visit.opened.keeper()), visit.lost, visit::close);
  }

  public String node() {
    return node;
  }

  /** Also fails when the node falls silent, or remoting has lost the request or its answer. */
  public <R extends Reply> CompletableFuture<R> ask(
      Function<ActorRef<Reply>, ToSession> request, Class<R> expected) {
    CompletableFuture<R> answer = caller.ask(opened.session(), request, expected, LONGEST_WAIT);
    Runnable fail = () -> answer.completeExceptionally(lost.join());
    onLost.add(fail);
    var _ =
        answer.whenComplete(
            (_, _) -> {
              onLost.remove(fail);
              idleBeats.set(0);
            });
    if (lost.isDone()) {
      fail.run();
    }
    return answer;
  }

  public <R> R await(CompletableFuture<R> answer) {
    return Caller.await(node, answer);
  }

  /** Spares the node its wait for silence. May be called again. */
  @Override
  public void close() {
    if (beats.cancel()) {
      var ended =
          caller.ask(opened.session(), End::new, Finished.class, caller.settings().answerTimeout());
      if (!lost.isDone()) {
        ended.exceptionally(_ -> new Finished()).join();
      }
    }
  }

  boolean isClosed() {
    return beats.isCancelled();
  }

  private void giveUpIfStopped() {
    try (var _ = HostPort.parse(node).connect(BEAT)) {
      // It may only be slow.
    } catch (IOException | Problem e) {
      if (HostPort.isRefusal(e)) {
        giveUp();
      }
    }
  }

  private void giveUp() {
    lost.complete(Caller.silent(node));
    onLost.forEach(Runnable::run);
  }

  private void beat() {
    int silent = silentBeats.incrementAndGet();
    if (silent > patience.dividedBy(BEAT)) {
      giveUp();
    } else if (silent > 1) {
      Thread.ofVirtual().start(this::giveUpIfStopped);
    }
    var _ =
        caller.ask(opened.session(), Alive::new, Pulse.class, patience).thenAccept(this::onPulse);
  }

  private void onPulse(Pulse pulse) {
    silentBeats.set(0);
    if (pulse.busy() || onLost.isEmpty()) {
      idleBeats.set(0);
    } else if (idleBeats.incrementAndGet() > patience.dividedBy(BEAT)) {
      giveUp();
    }
  }
}
