package dev.remora.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.RdmaResult;
import dev.remora.Results;
import dev.remora.internal.config.Settings;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.memory.GrantTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs actors on the test's thread, one message at a time, against a manual clock. Nothing happens
 * between the test's calls, so a test can also assert that something has not happened. Only one
 * simulation may be open at a time.
 */
public final class Simulation implements AfterEachCallback, AutoCloseable {
  private static final int MOST_STEPS = 200_000;

  private static final Config CONFIG =
      ConfigFactory.load(
          ConfigFactory.parseString(
              """
              pekko.daemonic = on
              pekko.log-dead-letters = off
              pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
              pekko.actor.typed.library-extensions = []
              remora { threads = 1, spin = 0us, limits.pinned-bytes = 1GiB }
              remora.dispatcher { executor = "%1$s", throughput = 1 }
              remora.control-dispatcher { executor = "%1$s", throughput = 1 }
              """
                  .formatted(ManualDispatcher.class.getName())));

  private static final ActorSystem<Consumer<ActorContext<?>>> SYSTEM =
      ActorSystem.create(
          Behaviors.<Consumer<ActorContext<?>>>receive(
              (context, action) -> {
                action.accept(context);
                return Behaviors.same();
              }),
          "simulation",
          CONFIG,
          Dispatchers.POLLING);

  public final ManualClock clock = new ManualClock();
  private final List<ActorRef<?>> spawned = new ArrayList<>();
  private long lastIncarnation;

  /** A new incarnation of the node on that host. */
  public Node node(String host, String settings) {
    return new Node(
        new NodeId(new Address("pekko", "simulation", host, 7355), ++lastIncarnation),
        Settings.from(ConfigFactory.parseString(settings).atKey("remora").withFallback(CONFIG)),
        new GrantTable(),
        clock);
  }

  public <T> ActorRef<T> spawn(Behavior<T> behavior) {
    var made = new CompletableFuture<ActorRef<T>>();
    SYSTEM.tell(root -> made.complete(root.spawnAnonymous(behavior, Dispatchers.POLLING)));
    spawned.add(get(made));
    return made.join();
  }

  /** An actor that passes each message to {@code receiver}. */
  public <T> ActorRef<T> receiver(Consumer<T> receiver) {
    return spawn(
        Behaviors.<T>receiveMessage(
            message -> {
              receiver.accept(message);
              return Behaviors.same();
            }));
  }

  /**
   * Starts to stop an actor of {@link #spawn}, which drops the messages that it has not handled.
   */
  public void stop(ActorRef<?> actor) {
    SYSTEM.tell(root -> root.stop(actor));
  }

  /** From now on the actors take turns in a random order, which is the same for the same seed. */
  public void shuffle(long seed) {
    ManualDispatcher.TASKS.shuffle(new SplittableRandom(seed));
  }

  /** Runs up to that many turns. Returns false if the actors ran out of work before. */
  public boolean run(int steps) {
    for (int i = 0; i < steps; i++) {
      Runnable task = ManualDispatcher.TASKS.take();
      if (task == null) {
        return false;
      }
      task.run();
    }
    return true;
  }

  /** Runs until no actor has anything to do. */
  public void settle() {
    assertThat(run(MOST_STEPS)).as("the actors never come to rest").isFalse();
  }

  /** Lets time pass, and settles before and after each timer. */
  public void advance(Duration duration) {
    settle();
    clock.advance(duration, this::settle);
  }

  public void advanceMillis(long millis) {
    advance(Duration.ofMillis(millis));
  }

  /** Settles, and returns the value that the stage must have by then. */
  public <T> T get(CompletionStage<T> stage) {
    settle();
    assertThat(stage).isDone();
    return stage.toCompletableFuture().join();
  }

  /** Settles, and asserts that the stage has failed in that way. */
  public RdmaResult.Failed failure(CompletionStage<?> stage, RdmaResult.Reason reason) {
    settle();
    assertThat(stage).isDone();
    return Results.failure(stage, reason);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    close();
  }

  @Override
  public void close() {
    ManualDispatcher.TASKS.shuffle(null);
    spawned.forEach(this::stop);
    spawned.clear();
    settle();
  }
}
