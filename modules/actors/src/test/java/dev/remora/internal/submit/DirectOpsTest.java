package dev.remora.internal.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.simulation.TwoNodes;
import dev.remora.internal.transport.local.LocalLink;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DirectOpsTest extends TwoNodes {
  @BeforeEach
  void connectThroughMappedMemory() {
    a.shm.onLink =
        link -> {
          link.finishesChunks = true;
          link.direct = new LocalLink(b.node.grants()).direct();
        };
    sim.get(a.rdma.connect(b.address()));
  }

  /** On a thread of its own, because JUnit's frames count towards the depth of the stack. */
  private static <T> T onFreshStack(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start()).join();
  }

  private CompletableFuture<RdmaResult.Completed> submit(RdmaOp op) {
    return onFreshStack(() -> a.rdma.run(op).toCompletableFuture());
  }

  @Test
  void smallOperationsEndWithoutAnyActor() {
    RdmaBuffer word = onB.slice(0, 8);
    assertThat(submit(RdmaOp.fetchAdd(word, 7))).isCompleted();
    assertThat(submit(RdmaOp.get(onB, onA))).isCompleted();
    assertThat(submit(RdmaOp.put(onA.slice(0, 8), onB.slice(8, 8)))).isCompleted();
    assertThat(submit(RdmaOp.compareSwap(onB.slice(8, 8), 7, 0)))
        .isCompletedWithValueMatching(it -> it.previous() == 7 && it.transport().equals("shm"));
    assertThat(sim.run(1)).isFalse();
  }

  @Test
  void allElseIsQueuedOrRefusedAsUsual() {
    RdmaRegion released = sim.get(a.rdma.allocate(8));
    sim.get(released.release());
    assertThat(submit(RdmaOp.put(a.buffer(4097), b.buffer(4097)))).isNotDone();
    assertThat(submit(put(0).notifying(b.inbox(1, new ArrayList<>()), 0))).isNotDone();
    assertThat(submit(RdmaOp.put(onB, onA))).isNotDone();
    sim.failure(submit(RdmaOp.put(onA, onB.slice(0, 8))), RdmaResult.Reason.INVALID);
    sim.failure(submit(RdmaOp.put(released.buffer(), onB)), RdmaResult.Reason.STALE_HANDLE);
  }

  @Test
  void lostLinkIsNoLongerUsedDirectly() {
    a.shm.links.getFirst().fail("cut");
    sim.settle();
    assertThat(submit(put(0))).isNotDone();
  }

  @Test
  void chainOfCompletedFuturesIsBrokenBeforeTheStackOverflows() {
    var steps = new AtomicInteger();
    CompletionStage<?> chain = onFreshStack(() -> chain(steps));
    assertThat(steps).hasValueBetween(50, 1000);
    sim.get(chain);
    assertThat(steps).hasValue(20_000);
  }

  private CompletionStage<Integer> chain(AtomicInteger steps) {
    return a.rdma
        .run(put(0))
        .thenCompose(
            _ ->
                steps.incrementAndGet() < 20_000
                    ? chain(steps)
                    : CompletableFuture.completedFuture(0));
  }
}
