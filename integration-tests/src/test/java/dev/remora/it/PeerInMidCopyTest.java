package dev.remora.it;

import static dev.remora.RdmaInternals.handleOf;
import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.shm.PausedCopy;
import dev.remora.internal.wire.Wire;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Nothing tells the user that memory is free while a peer on the same host can still write there.
 */
@Tag("slow")
class PeerInMidCopyTest {
  private final Nodes nodes = new Nodes("shm");
  private final Member owner =
      nodes.start(
          "pekko.coordinated-shutdown.phases.before-actor-system-terminate.timeout = 200ms");
  private final Rdma peer = nodes.start().rdma();

  @AfterEach
  void stop() {
    nodes.close();
  }

  @Test
  void systemDoesNotTerminateWhileRegisteredMemoryIsWrittenTo() throws IOException {
    RdmaRegion region = get(owner.rdma().register(Arena.ofAuto().allocate(8)));
    var released = region.whenReleased().toCompletableFuture();
    var terminated = owner.kit().system().getWhenTerminated().toCompletableFuture();
    try (PausedCopy _ = pauseCopyTo(region)) {
      owner.kit().system().terminate();
      await().atMost(PATIENCE).until(() -> owner.faults().unclosed.get() == 0);

      await().during(Duration.ofSeconds(2)).until(() -> !terminated.isDone() && !released.isDone());
    }

    get(terminated);
    get(released);
  }

  @Test
  void allocatedMemoryIsReleasedAfterTheSystemOnceTheCopyEnds() throws IOException {
    RdmaRegion region = get(owner.rdma().allocate(8));
    var released = region.whenReleased().toCompletableFuture();
    try (PausedCopy _ = pauseCopyTo(region)) {
      Nodes.stop(owner);

      assertThat(released).isNotDone();
    }

    await().atMost(Duration.ofSeconds(20)).until(released::isDone);
    get(released);
    assertThat(region.segment().scope().isAlive()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SuppressWarnings("MustBeClosedChecker") // Another thread closes the arena.
  void arenaFreesNothingUntilTheCopyEnds(boolean stopping) throws IOException {
    var freed = new CompletableFuture<Boolean>();
    Arena arena = Arena.ofShared();
    RdmaRegion region =
        get(owner.rdma().register(arena.allocate(8).reinterpret(arena, _ -> freed.complete(true))));
    try (PausedCopy _ = pauseCopyTo(region)) {
      if (stopping) {
        owner.kit().system().terminate();
        await().atMost(PATIENCE).until(() -> owner.faults().unclosed.get() == 0);
      }
      Thread.ofPlatform().daemon().start(arena::close);

      await()
          .during(Duration.ofMillis(500))
          .until(() -> !arena.scope().isAlive() && !freed.isDone());
    }

    get(freed);
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // Another thread closes the arena.
  void arenaCanBeClosedOnTheOnlyPollingThread() {
    Member node = nodes.start("remora.threads = 1");
    Arena arena = Arena.ofShared();
    RdmaRegion region = get(node.rdma().register(arena.allocate(8)));
    RdmaBuffer target = get(peer.allocate(8)).buffer();
    Executor polling =
        node.kit()
            .system()
            .dispatchers()
            .lookup(DispatcherSelector.fromConfig("remora.dispatcher"));

    var put =
        CompletableFuture.supplyAsync(
            () -> {
              var queued = node.rdma().put(region.buffer(), target);
              arena.close();
              return queued;
            },
            polling);

    assertThat(refusal(get(put), Reason.INVALID)).contains("closed");
    get(region.whenReleased());
  }

  private PausedCopy pauseCopyTo(RdmaRegion region) throws IOException {
    get(peer.put(get(peer.allocate(8)).buffer(), get(owner.rdma().allocate(8)).buffer()));
    var accepted = (Wire.Accepted) owner.faults().sent.getLast().message();
    return new PausedCopy(accepted.answer(), handleOf(region.buffer()).grant().slot());
  }
}
