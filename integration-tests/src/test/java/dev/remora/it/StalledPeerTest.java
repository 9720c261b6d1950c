package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a node does while its peer does nothing. */
@Tag("slow")
class StalledPeerTest {
  private final Nodes nodes = new Nodes("tcp");

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void targetOfGetThatTimedOutNeverChangesWhenThePeerResumes() throws IOException {
    Member a = nodes.start();
    try (var b = new OwnerProcess(a, "tcp", Jvm.PLAIN)) {
      RdmaBuffer far = b.make(3_000_000, 1, true);
      RdmaRegion target = get(a.rdma().allocate(3_000_000));
      RdmaRegion other = get(a.rdma().allocate(3_000_000));
      get(a.rdma().get(far, other.buffer()));

      b.freeze();
      Results.failure(
          a.rdma().run(RdmaOp.get(far, target.buffer()).withTimeout(Duration.ofMillis(200))),
          Reason.TIMEOUT);
      b.resume();

      // The peer answers in order, so it is done with the first get once it has served this one.
      get(a.rdma().get(far, other.buffer()));
      Bytes.assertZero(target.segment());
    }
  }

  @Test
  void defaultBacklogTakesAHundredThousandOperations() {
    Member a = nodes.start("remora.connect-timeout = 5m");
    Member b = nodes.start();
    RdmaOp put =
        RdmaOp.put(filled(a.rdma(), 8, 1).buffer(), get(b.rdma().allocate(8)).buffer())
            .withTimeout(Results.PATIENCE);
    b.faults().holds = _ -> true;

    var waiting =
        Stream.generate(() -> a.rdma().run(put).toCompletableFuture()).limit(100_000).toList();
    assertThat(waiting).noneMatch(CompletableFuture::isDone);

    b.faults().heal();
    get(CompletableFuture.allOf(waiting.toArray(CompletableFuture<?>[]::new)));
  }

  @Test
  void refusedConnectionsAreTriedAgainAfterGrowingPauses() {
    Member a = nodes.start();
    Member b = nodes.start();
    RdmaOp put = RdmaOp.put(filled(a.rdma(), 8, 1).buffer(), get(b.rdma().allocate(8)).buffer());
    b.faults().beforeAccept =
        () -> {
          throw new TransportException(Fault.OVERLOADED, "not now");
        };

    long start = System.nanoTime();
    for (int i = 0; i < 8; i++) {
      assertThat(refusal(a.rdma().run(put), Reason.UNREACHABLE)).contains("not now");
    }
    // Pauses of 10, 20, ... 640 ms. A slow machine can only make this longer.
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1270));

    b.faults().heal();
    get(a.rdma().run(put));
  }

  @Test
  void pinnedBytesPastTheLimitAreRefusedUntilARelease() {
    Rdma rdma = nodes.start("remora.limits.pinned-bytes = 1000B").rdma();
    RdmaRegion first = get(rdma.register(Arena.ofAuto().allocate(600)));
    assertThat(refusal(rdma.allocate(401), Reason.OUT_OF_MEMORY))
        .contains("401", "600", "pinned-bytes = 1000");
    get(rdma.allocate(400));
    get(first.release());
    get(rdma.allocate(600));
  }

  @Test
  void threadsSleepWhileConnectedAndWhileAnOperationWaitsForAFrozenPeer() throws IOException {
    Member a = nodes.start();
    try (var b = new OwnerProcess(a, "tcp", Jvm.PLAIN)) {
      RdmaBuffer far = b.make(8, 1, true);
      RdmaBuffer own = get(a.rdma().allocate(8)).buffer();
      get(a.rdma().put(own, far));
      get(a.rdma().put(far, own));
      awaitStandstill();

      b.freeze();
      var waiting = a.rdma().run(RdmaOp.put(own, far).withTimeout(Duration.ofHours(1)));
      awaitStandstill();
      b.resume();
      get(waiting);
    }
  }

  /** Waits for a whole second in which Remora's threads use no CPU time at all. */
  private static void awaitStandstill() {
    var threads = ManagementFactory.getThreadMXBean();
    long[] last = {-1};
    await()
        .atMost(Results.PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .until(
            () -> {
              long before = last[0];
              last[0] =
                  Thread.getAllStackTraces().keySet().stream()
                      .filter(thread -> thread.getName().contains("remora"))
                      .mapToLong(thread -> threads.getThreadCpuTime(thread.threadId()))
                      .sum();
              return last[0] > 0 && last[0] == before;
            });
  }
}
