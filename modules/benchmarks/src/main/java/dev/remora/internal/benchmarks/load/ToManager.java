package dev.remora.internal.benchmarks.load;

import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Driver;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;

/** Sends the manager a new message for each operation, as a user's actor does. */
final class ToManager implements Driver.Requests<RdmaResult> {
  private final ActorRef<RdmaManager.Command> manager;
  private final RdmaOp[] tagged;

  private ToManager(ActorRef<RdmaManager.Command> manager, RdmaOp op, int window) {
    this.manager = manager;
    tagged = IntStream.range(0, window).mapToObj(op::withTag).toArray(RdmaOp[]::new);
  }

  static CompletableFuture<Round> run(NodePair nodes, Case what, RdmaOp op, Duration time) {
    var requests = new ToManager(nodes.rdma().manager(), op, what.window());
    return Driver.run(nodes.system(), what.caller().dispatcher(), requests, what.window(), time);
  }

  @Override
  public void send(int place, ActorRef<RdmaResult> replyTo) {
    manager.tell(RdmaManager.run(tagged[place], replyTo));
  }

  @Override
  public int placeOf(RdmaResult result) {
    if (result instanceof RdmaResult.Failed failed) {
      throw new RunFailure(failed.reason() + ": " + failed.message());
    }
    return (int) result.tag();
  }
}
