package dev.remora.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.manager.SimulatedNode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The base of tests with two simulated nodes that reach each other, and a buffer on each. */
public abstract class TwoNodes {
  @RegisterExtension protected final Simulation sim = new Simulation();

  protected SimulatedNode a;
  protected SimulatedNode b;
  protected RdmaBuffer onA;
  protected RdmaBuffer onB;

  @BeforeEach
  protected void start() {
    start("");
  }

  /** Replaces both nodes. */
  protected void start(String settings) {
    a = new SimulatedNode(sim, "a", settings);
    b = new SimulatedNode(sim, "b", settings);
    SimulatedNode.join(a, b);
    onA = a.buffer(4096);
    onB = b.buffer(4096);
  }

  /** A put of 8 bytes from a to b, at that offset in both buffers. */
  protected RdmaOp.Put put(long offset) {
    return RdmaOp.put(onA.slice(offset, 8), onB.slice(offset, 8));
  }

  /** Submits an operation on a, and settles. */
  protected CompletableFuture<RdmaResult.Completed> run(RdmaOp op) {
    var result = a.rdma.run(op).toCompletableFuture();
    sim.settle();
    return result;
  }

  /** Connects a to b, with a link whose chunks only the test ends. */
  protected WatchedLink manualLink() {
    a.shm.onLink = _ -> {};
    sim.get(a.rdma.connect(b.address()));
    return a.shm.links.getLast();
  }

  protected void assertFailed(
      CompletionStage<?> stage, RdmaResult.Reason reason, RdmaResult.Outcome outcome) {
    assertThat(sim.failure(stage, reason).outcome()).isEqualTo(outcome);
  }
}
