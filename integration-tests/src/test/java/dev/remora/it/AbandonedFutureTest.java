package dev.remora.it;

import static dev.remora.Results.get;
import static org.awaitility.Awaitility.await;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What a cancelled or timed-out future would have handed over is given back. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AbandonedFutureTest {
  private static final int SIZE = 1 << 20;
  private static final Duration LEASE = Duration.ofHours(1);
  private static final Duration SOON = Duration.ofSeconds(20);

  private final Nodes nodes = new Nodes("tcp");
  private final AtomicInteger withdrawn = new AtomicInteger();
  private Member node;

  @BeforeEach
  void start() {
    node =
        nodes.start(
            "remora.limits.pinned-bytes = " + SIZE,
            new Faults() {
              @Override
              public Availability device(String transport, Supplier<Availability> real) {
                var found = (Availability.Available) super.device(transport, real);
                return new Availability.Available(
                    Spy.on(
                        Device.class,
                        found.device(),
                        (method, _, call) -> {
                          withdrawn.addAndGet(method.equals("bar") ? 1 : 0);
                          return call.call();
                        }));
              }
            });
    withdrawn.set(0);
  }

  @AfterAll
  void stop() {
    nodes.close();
  }

  /** Ends the request's future while its memory is being registered. */
  private void abandon(
      Supplier<CompletionStage<?>> request, Consumer<CompletableFuture<?>> ending) {
    var entered = new CompletableFuture<Void>();
    var resume = new CompletableFuture<Void>();
    node.faults().beforeRegister =
        () -> {
          entered.complete(null);
          resume.join();
        };
    CompletableFuture<?> future = request.get().toCompletableFuture();
    get(entered);
    ending.accept(future);
    await().until(future::isDone);
    resume.complete(null);
  }

  private void cancel(Supplier<CompletionStage<?>> request) {
    abandon(request, future -> future.cancel(false));
  }

  private void awaitAllMemoryFree() {
    await().atMost(SOON).ignoreExceptions().until(() -> get(node.rdma().allocate(SIZE)) != null);
  }

  @Test
  void cancelledAllocationIsReleased() {
    cancel(() -> node.rdma().allocate(SIZE));
    awaitAllMemoryFree();
  }

  @Test
  void registrationThatTimedOutIsReleased() {
    abandon(
        () -> node.rdma().register(Arena.ofAuto().allocate(SIZE)),
        future -> {
          var _ = future.orTimeout(1, TimeUnit.MILLISECONDS);
        });
    awaitAllMemoryFree();
  }

  @Test
  void cancelledOfferIsReleased() {
    cancel(() -> node.rdma().offer(ByteString.fromArrayUnsafe(new byte[SIZE]), LEASE));
    awaitAllMemoryFree();
  }

  @Test
  void cancelledHandOverReleasesItsRegion() {
    RdmaRegion region = get(node.rdma().allocate(SIZE));
    cancel(() -> region.handOver(LEASE));
    awaitAllMemoryFree();
  }

  @Test
  void cancelledInboxIsClosed() {
    var options = InboxOptions.defaults().withSlots(1).withMaxMessageSize(SIZE);
    TestProbe<RdmaArrival> receiver = node.kit().createTestProbe();
    cancel(() -> node.rdma().openInbox(options, receiver.ref()));
    awaitAllMemoryFree();
  }

  @Test
  void cancelledShareIsRevokedAndItsRegionStays() {
    RdmaRegion region = get(node.rdma().allocate(SIZE));
    cancel(() -> region.share(Grant.readOnly()));

    await().atMost(SOON).until(() -> withdrawn.get() == 1);
    get(node.rdma().put(region.buffer().slice(0, 8), region.buffer().slice(8, 8)));
  }
}
