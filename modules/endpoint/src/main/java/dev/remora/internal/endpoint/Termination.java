package dev.remora.internal.endpoint;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorSystem;

/** The end of an actor system. Remoting can wait for ever on a host that accepts no connection. */
public final class Termination {
  private static final long PATIENCE_SECONDS = 3;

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
              var _ = stopped.completeOnTimeout(Done.done(), PATIENCE_SECONDS, TimeUnit.SECONDS);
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
    stopped.join();
  }
}
