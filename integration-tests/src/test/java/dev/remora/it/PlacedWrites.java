package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RegionOptions;
import dev.remora.Results;
import dev.remora.internal.cuda.StandInDriver;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Test;

/**
 * Writes to regions that are placed on a second NIC. {@link StandInNicsTest} runs it, with a
 * stand-in libibverbs.
 */
class PlacedWrites {
  private static final String SETTINGS =
      "remora.verbs { device = mlx5_0, other-devices = all, stripe = off }";
  private static final RegionOptions SECOND = RegionOptions.defaults().withNic("mlx5_1");
  private static final int SIZE = 1000;

  /**
   * Makes the target's bus as slow as PCIe allows: the bytes of an acknowledged write stay out of
   * memory until a read of some bytes follows them on the same queue pair.
   */
  private static final class SlowBus extends Faults {
    volatile MemorySegment target = MemorySegment.NULL;

    @Override
    public Availability device(String transport, Supplier<Availability> real) {
      Device device = ((Availability.Available) real.get()).device();
      return new Availability.Available(
          Spy.on(Device.class, device, (_, _, call) -> follow(call.call())));
    }

    private Object follow(Object result) {
      return switch (result) {
        case PendingLink it -> Spy.on(PendingLink.class, it, (_, _, call) -> follow(call.call()));
        case CompletionStage<?> it -> it.thenApply(link -> delayWrites((Link) link));
        case null, default -> result;
      };
    }

    private Link delayWrites(Link link) {
      byte[][] onTheBus = {null};
      return Spy.on(
          Link.class,
          link,
          (method, arguments, call) -> {
            if (method.equals("progress")) {
              Completions real = (Completions) arguments[0];
              arguments[0] =
                  (Completions)
                      (work, status, touched) -> {
                        onTheBus[0] = afterWork(work, onTheBus[0]);
                        real.onChunk(work, status, touched);
                      };
            }
            return call.call();
          });
    }

    private byte[] afterWork(Chunk work, byte[] onTheBus) {
      if (work.verb() == Verb.WRITE) {
        byte[] written = target.toArray(ValueLayout.JAVA_BYTE);
        target.fill((byte) 0);
        return written;
      }
      if (work.flushesWrites() && work.length() > 0 && onTheBus != null) {
        target.copyFrom(MemorySegment.ofArray(onTheBus));
        return null;
      }
      return onTheBus;
    }
  }

  @Test
  void neitherArrivalNorResultOvertakesTheBytes() {
    try (Nodes nodes = new Nodes("verbs")) {
      var bus = new SlowBus();
      Member a = nodes.start(SETTINGS, bus);
      Member b = nodes.start(SETTINGS);
      TestProbe<RdmaArrival> probe = b.kit().createTestProbe();
      RdmaInbox inbox = get(b.rdma().openInbox(InboxOptions.defaults(), probe.ref()));
      RdmaRegion source = filled(a.rdma(), SIZE, 1);
      OnGpu gpu = OnGpu.of(b, 0, SIZE, SECOND);
      RdmaRegion host = get(b.rdma().allocate(SIZE, SECOND));

      for (RdmaBuffer target : List.of(gpu.buffer(), host.buffer())) {
        bus.target = target.isGpu() ? StandInDriver.view(gpu.address(), SIZE) : host.segment();
        RdmaOp.Put put = RdmaOp.put(source.buffer(), target);
        for (RdmaOp op :
            List.of(
                put.notifying(inbox, 1), RdmaOp.sequence(List.of(put, RdmaOp.signal(inbox, 2))))) {
          bus.target.fill((byte) 0);
          var result = a.rdma().run(op);
          probe.receiveMessage(PATIENCE).release();
          Bytes.assertSame(bus.target, source.segment());
          assertThat(get(result).bytes()).isEqualTo(SIZE);
          Bytes.assertSame(bus.target, source.segment());
        }
        bus.target.fill((byte) 0);
        get(a.rdma().run(put));
        Bytes.assertSame(bus.target, source.segment());
      }
    }
  }

  @Test
  void sequenceStopsAtAPutWhoseReadBackIsLost() {
    try (Nodes nodes = new Nodes("verbs")) {
      Member a = nodes.start(SETTINGS);
      RdmaRegion source = filled(a.rdma(), SIZE, 1);
      RdmaRegion first = get(nodes.start(SETTINGS).rdma().allocate(2 * SIZE, SECOND));
      var reports = new AtomicInteger();
      a.faults().reports =
          (_, status) -> reports.incrementAndGet() == 2 ? ChunkStatus.LOST : status;
      var steps =
          List.of(
              RdmaOp.put(source.buffer(), first.buffer()),
              RdmaOp.put(source.buffer(), first.buffer().slice(SIZE, SIZE)));

      var failed =
          Results.failure(a.rdma().run(RdmaOp.sequence(steps)), RdmaResult.Reason.TRANSPORT_ERROR);

      assertThat(failed.parts()).hasOnlyElementsOfType(RdmaResult.Failed.class);
      Bytes.assertZero(first.segment().asSlice(SIZE));
    }
  }
}
