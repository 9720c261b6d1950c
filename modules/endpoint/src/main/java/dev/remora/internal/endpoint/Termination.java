package dev.remora.internal.endpoint;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * The end of an actor system. Remoting can wait for ever on an outbound stream, with TLS or to a
 * host that accepts no connection, and keeps its port meanwhile. So such streams are stopped by
 * force.
 */
public final class Termination {
  /** Remoting takes up to a second to flush. */
  private static final long FORCE_MILLIS = 1500;

  private static final long PATIENCE_SECONDS = 10;

  private final ActorSystem<?> system;
  private final CompletableFuture<Done> stopped = new CompletableFuture<>();

  public Termination(ActorSystem<?> system) {
    this.system = system;
    system.getWhenTerminated().thenAccept(stopped::complete);
    CoordinatedShutdown.get(system)
        .addTask(
            CoordinatedShutdown.PhaseActorSystemTerminate(),
            "remora-give-up",
            () -> {
              onLastPhase();
              return CompletableFuture.completedFuture(Done.done());
            });
  }

  /** Completes when it has terminated, or has been stuck in the last phase of its shutdown. */
  public CompletionStage<Done> whenStopped() {
    return stopped;
  }

  /** Runs its whole shutdown, and blocks. */
  public void stop() {
    system.terminate();
    if (!system
        .settings()
        .config()
        .getBoolean("pekko.coordinated-shutdown.run-by-actor-system-terminate")) {
      onLastPhase();
    }
    stopped.join();
  }

  private void onLastPhase() {
    CompletableFuture.delayedExecutor(FORCE_MILLIS, TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              if (!stopped.isDone()) {
                system
                    .classicSystem()
                    .actorSelection("/system/Materializers/*")
                    .tell(PoisonPill.getInstance(), org.apache.pekko.actor.ActorRef.noSender());
              }
            });
    var _ = stopped.completeOnTimeout(Done.done(), PATIENCE_SECONDS, TimeUnit.SECONDS);
  }
}
