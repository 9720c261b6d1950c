package dev.remora.testkit;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.testkit.Hooks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * One node of an {@link RdmaCluster}. Any thread may use it.
 *
 * <p>Its rules see each operation that is submitted on this node, by a future, a message or a
 * ticket, and those inside {@code read} and {@code write}. They also see the get of each block that
 * the node publishes, fetches or receives by a broadcast. They see a batch or sequence as one. A
 * predicate must not block. Each rule gives a stage that completes with the operation that it
 * caught, or fails if the cluster is healed first.
 */
public final class RdmaTestNode {
  final Hooks hooks;
  private final ActorTestKit testKit;

  RdmaTestNode(ActorTestKit testKit, Hooks hooks) {
    this.testKit = testKit;
    this.hooks = hooks;
  }

  /** Spawns actors and makes probes on this node. */
  public ActorTestKit testKit() {
    return testKit;
  }

  /** The node's actor system. A test may terminate it, to see a node leave. */
  public ActorSystem<Void> system() {
    return testKit.system();
  }

  /** The node's extension. */
  public Rdma rdma() {
    return Rdma.get(system());
  }

  /** The node's address in the cluster. */
  public Address address() {
    return system().address();
  }

  /**
   * An actor of this node, as {@code sender} refers to it. Messages to that reference are
   * serialized and go through remoting, which those to the one from {@code spawn} do not.
   */
  public <T> ActorRef<T> refFrom(RdmaTestNode sender, ActorRef<T> actor) {
    return ActorRefResolver.get(sender.system())
        .resolveActorRef(ActorRefResolver.get(system()).toSerializationFormat(actor));
  }

  /**
   * Fails the next operation that matches. With {@code NOT_APPLIED} it does not run. With {@code
   * UNKNOWN} it does, and its result is replaced, as when an acknowledgement is lost.
   */
  public CompletionStage<RdmaOp> failNext(
      Predicate<RdmaOp> which, RdmaResult.Reason reason, RdmaResult.Outcome outcome) {
    return hooks.rules().failNext(which, reason, outcome);
  }

  /** Starts the next operation that matches this much later. Its timeout runs meanwhile. */
  public CompletionStage<RdmaOp> delayNext(Predicate<RdmaOp> which, Duration delay) {
    if (delay.isNegative()) {
      throw new IllegalArgumentException("a delay cannot be negative, but it is " + delay);
    }
    long nanos = TimeUnit.NANOSECONDS.convert(delay);
    return hooks
        .rules()
        .delayNext(
            which,
            () ->
                new CompletableFuture<Done>()
                    .completeOnTimeout(Done.done(), nanos, TimeUnit.NANOSECONDS));
  }

  /** Holds the next operation that matches until a stage ends. Its timeout runs meanwhile. */
  public CompletionStage<RdmaOp> delayNext(Predicate<RdmaOp> which, CompletionStage<?> until) {
    requireNonNull(until, "until");
    return hooks.rules().delayNext(which, () -> until);
  }

  @Override
  public String toString() {
    return "RdmaTestNode(" + address() + ")";
  }
}
