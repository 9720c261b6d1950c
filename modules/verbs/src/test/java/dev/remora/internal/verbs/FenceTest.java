package dev.remora.internal.verbs;

import static dev.remora.internal.transport.Verb.READ;
import static dev.remora.internal.transport.Verb.WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_SEND_FENCE;
import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_READ;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TransferQueue;
import dev.remora.internal.transport.Verb;
import dev.remora.internal.verbs.raw.DataPath;
import dev.remora.internal.verbs.raw.IbvContext;
import dev.remora.internal.verbs.raw.IbvContextOps;
import dev.remora.internal.verbs.raw.IbvSendWr;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Soft-RoCE keeps order without a fence, so this looks at the requests on their way to it. */
@Tag("verbs")
class FenceTest {
  private final List<String> posted = new ArrayList<>();
  private final GrantTable grants = new GrantTable();
  private final TransferQueue queue = new TransferQueue(0, false);
  private DataPath real;
  private Grant local;
  private Grant remote;

  @Test
  void writeIsFencedExactlyWhileAReadBeforeItIsOutstanding() throws ReflectiveOperationException {
    new TestSettings().node().close();
    try (Arena arena = Arena.ofConfined();
        var devices = new DeviceList();
        Nic nic = Nic.open(devices.entries().getFirst(), new TestSettings().build());
        var undo = new Undo()) {
      LinkQueues queues = LinkQueues.create(nic, undo);
      var unconnected = new UnconnectedQueuePair(queues.queuePair(), nic, 0);
      var passive = new VerbsPassiveEnd(nic, unconnected.endpoint(), new HashSet<>());
      try {
        Agreement terms = unconnected.connect(Endpoint.fromBytes(passive.answer())).terms();
        var observed =
            new ConnectedQueuePair(queues.queuePair(), observe(nic.context(), arena), terms);
        queue.attach(new VerbsLink(nic, queues, observed));
        local = grants.add(arena.allocate(4096));
        remote = grants.add(arena.allocate(4096));
        List.of(local, remote).forEach(nic.registrations()::add);

        assertThat(run(put(8), get(8), get(8), put(8), put(4096)))
            .containsExactly("write", "read", "read", "fenced write", "fenced write");
        assertThat(run(put(8))).containsExactly("write");
        assertThat(run(put(0), put(8))).containsExactly("read", "fenced write");
      } finally {
        queue.failAll(Fault.SHUT_DOWN, "the test is over");
        passive.tryRelease();
      }
    }
  }

  /** Stands in for the provider's {@code post_send}, and passes the call on. */
  int post(long queuePair, long first, long refusedOut) {
    for (long at = first; at != 0; at = IbvSendWr.NEXT.get(IbvSendWr.TYPE.at(at))) {
      MemorySegment request = IbvSendWr.TYPE.at(at);
      posted.add(
          ((IbvSendWr.SEND_FLAGS.get(request) & IBV_SEND_FENCE) == 0 ? "" : "fenced ")
              + (IbvSendWr.OPCODE.get(request) == IBV_WR_RDMA_READ ? "read" : "write"));
    }
    return real.postSend(queuePair, first, refusedOut);
  }

  private DataPath observe(Context context, Arena arena) throws ReflectiveOperationException {
    real = context.dataPath();
    var type = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    MethodHandle post = MethodHandles.lookup().bind(this, "post", type.toMethodType());
    MemorySegment copy =
        IbvContext.TYPE.allocate(arena).copyFrom(IbvContext.TYPE.at(context.address()));
    IbvContextOps.POST_SEND.set(
        IbvContext.OPS.of(copy), Linker.nativeLinker().upcallStub(post, type, arena).address());
    return new DataPath(copy.address());
  }

  private List<String> run(RecordedTransfer... transfers) {
    posted.clear();
    List.of(transfers).forEach(queue::add);
    Cable.soon()
        .until(
            () -> {
              queue.pump(System.nanoTime());
              return queue.size() == 0;
            });
    List.of(transfers).forEach(RecordedTransfer::assertCompleted);
    return posted;
  }

  private RecordedTransfer put(long size) {
    return transfer(WRITE, size);
  }

  private RecordedTransfer get(long size) {
    return transfer(READ, size);
  }

  private RecordedTransfer transfer(Verb verb, long size) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
    return new RecordedTransfer(verb, local, 0, remote.ref(), 0, size, deadline);
  }
}
