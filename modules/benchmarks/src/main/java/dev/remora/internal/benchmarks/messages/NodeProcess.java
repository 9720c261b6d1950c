package dev.remora.internal.benchmarks.messages;

import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.pair.Child;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A JVM that runs a {@link MessageNode}, and is asked one thing at a time. */
final class NodeProcess implements AutoCloseable {
  private final Contestant contestant;
  private final CompletableFuture<RunFailure> lost;
  private final Child child;
  private volatile CompletableFuture<Answer> pending = new CompletableFuture<>();

  /** Completes {@code lost} if the node fails or exits. */
  NodeProcess(
      Contestant contestant,
      Traffic traffic,
      List<String> flags,
      CompletableFuture<RunFailure> lost) {
    this.contestant = contestant;
    this.lost = lost;
    List<String> command = new ArrayList<>(Child.javaCommand(flags));
    command.addAll(
        List.of(
            MessageNode.class.getName(),
            contestant.name(),
            traffic.operation().name(),
            "" + traffic.size(),
            "" + traffic.window()));
    child = Child.start(command, this::onLine);
    var _ =
        child
            .exit()
            .thenAccept(
                status ->
                    lost.complete(
                        new RunFailure(contestant + ": a JVM exited with status " + status)));
  }

  CompletableFuture<Answer> ask(String command) {
    var answer = new CompletableFuture<Answer>();
    pending = answer;
    child.tell(command);
    return answer;
  }

  Child process() {
    return child;
  }

  /** The node has nothing to save, and a suspended one would not act on a gentler signal. */
  @Override
  public void close() {
    child.kill();
    child.close();
  }

  private void onLine(String line) {
    if (!line.startsWith(Answer.PREFIX)) {
      System.err.println(contestant + ": " + line);
      return;
    }
    Answer answer = Answer.parse(line);
    if (answer instanceof Answer.Failed(String reason, boolean mismatch)) {
      String message = contestant + ": " + reason;
      lost.complete(mismatch ? new Mismatch(message) : new RunFailure(message));
    } else {
      pending.complete(answer);
    }
  }
}
