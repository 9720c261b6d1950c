package dev.remora.internal.benchmarks.pair;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;

/**
 * Runs {@link SecondNode} with this JVM's class path and flags. Its output is held back until it
 * has started, so that the reason of a failed start is told once, in the error.
 */
final class SecondJvm implements AutoCloseable {
  private static final int REASON_LINES = 3;

  private final List<String> heldBack = new ArrayList<>();
  private final Child child;
  private boolean started;

  SecondJvm(String transport, Placement placement, List<String> extraFlags) {
    List<String> command = new ArrayList<>(placement.secondPrefix());
    command.addAll(Child.javaCommand(extraFlags));
    command.addAll(List.of(SecondNode.class.getName(), transport, placement.secondHost()));
    child = Child.start(command, this::onLine);
  }

  Child process() {
    return child;
  }

  /** Completes if the JVM exits of its own accord. */
  CompletionStage<RunFailure> lost() {
    return child.exit().thenApply(this::failure);
  }

  /** Has its node join the cluster, and greet that {@link Meeting}. */
  void invite(ActorSystem<?> system, ActorRef<Meeting.Command> meeting) {
    child.tell(ActorRefResolver.get(system).toSerializationFormat(meeting));
  }

  /** Waits until the meeting has completed {@code keeper}, and connects the nodes. */
  NodePair pairWith(
      ActorSystem<?> system, CompletableFuture<ActorRef<Keeper.Command>> keeper, Runnable closer) {
    var waiter = new Waiter(lost());
    waiter.await(keeper, Waiter.patienceFor(0), "the second JVM did not join the cluster");
    onStarted();
    return new NodePair(system, keeper.join(), waiter, closer, OptionalLong.of(child.pid()));
  }

  private synchronized void onStarted() {
    started = true;
    heldBack.forEach(this::onLine);
    heldBack.clear();
  }

  @Override
  public void close() {
    child.close();
  }

  private synchronized void onLine(String line) {
    if (started) {
      System.err.println("second JVM: " + line);
    } else {
      heldBack.add(line);
    }
  }

  private synchronized RunFailure failure(int status) {
    if (started) {
      return new RunFailure("the second JVM exited with status " + status);
    }
    List<String> said =
        heldBack.stream().filter(line -> !line.isBlank() && !line.startsWith("\t")).toList();
    List<String> last = said.subList(Math.max(0, said.size() - REASON_LINES), said.size());
    return new RunFailure(
        "the second JVM did not start (status %d): %s"
            .formatted(status, last.isEmpty() ? "it gave no reason" : String.join("; ", last)));
  }
}
