package dev.remora.internal.verbs.rc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.Cable;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.memory.Registrations;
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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A link whose queue pair is connected to itself, and whose requests are noted on their way to the
 * provider.
 */
final class ObservedLink implements AutoCloseable {
  /** A request. */
  record Request(int opcode, int flags, int ranges) {
    boolean has(int flag) {
      return (flags & flag) != 0;
    }
  }

  static final int BYTES = 4096;

  /** The requests of each doorbell of the last run. */
  final List<List<Request>> doorbells = new ArrayList<>();

  final Nic nic = new TestSettings().nic();
  private final Registrations registrations = new Registrations(nic);
  final Grant local;
  final Grant remote;
  private final Arena arena = Arena.ofConfined();
  private final GrantTable grants = new GrantTable();
  private final TransferQueue queue = new TransferQueue(0, false, null);

  ObservedLink() throws ReflectiveOperationException {
    local = grant();
    remote = grant();
    try (var undo = new Undo()) {
      LinkQueues queues = new PollerQueues(nic).create(0, undo);
      var unconnected = new UnconnectedQueuePair(queues.queuePair(), nic, nic.peerAccess());
      Agreement terms = unconnected.connect(unconnected.endpoint()).terms();
      var observed = new ConnectedQueuePair(queues.queuePair(), observe(), terms);
      queue.attach(undo.keepFor(new RcLink(nic, queues, observed)));
    }
  }

  Link link() {
    return queue.link();
  }

  static RecordedTransfer transfer(Order order) {
    return new RecordedTransfer(order, System.nanoTime() + TimeUnit.MINUTES.toNanos(5));
  }

  /** Runs orders side by side. They must complete. */
  List<Request> run(Order... orders) {
    return complete(Stream.of(orders).map(ObservedLink::transfer).toList());
  }

  /** Runs each order as the follower of the one before. They must complete. */
  List<Request> runInSequence(Order... orders) {
    return complete(sequence(orders));
  }

  static List<RecordedTransfer> sequence(Order... orders) {
    List<RecordedTransfer> transfers = Stream.of(orders).map(ObservedLink::transfer).toList();
    for (int i = 1; i < orders.length; i++) {
      transfers.get(i).follow(transfers.get(i - 1));
    }
    return transfers;
  }

  List<Request> finish(List<RecordedTransfer> transfers) {
    doorbells.clear();
    transfers.forEach(queue::add);
    Cable.soon()
        .pollInterval(Duration.ofMillis(5))
        .until(
            () -> {
              queue.pump(System.nanoTime());

              return queue.size() == 0;
            });
    return doorbells.stream().flatMap(List::stream).toList();
  }

  Order put(long size) {
    return Order.move(Verb.WRITE, new Pieces.Range(local, 0, 0, size), remote.ref());
  }

  Order get(long size) {
    return Order.move(Verb.READ, new Pieces.Range(local, 0, 0, size), remote.ref());
  }

  Order add(long offset) {
    return Order.atomic(Verb.FETCH_ADD, remote.ref(), offset, 1, 0);
  }

  /** Stands in for the provider's {@code post_send}, and passes the call on. */
  int post(long queuePair, long first, long refusedOut) {
    List<Request> chain = new ArrayList<>();
    for (long at = first; at != 0; at = IbvSendWr.NEXT.get(IbvSendWr.TYPE.at(at))) {
      MemorySegment request = IbvSendWr.TYPE.at(at);

      chain.add(
          new Request(
              IbvSendWr.OPCODE.get(request),
              IbvSendWr.SEND_FLAGS.get(request),
              IbvSendWr.NUM_SGE.get(request)));
    }
    doorbells.add(chain);
    return nic.context().dataPath().postSend(queuePair, first, refusedOut);
  }

  @Override
  public void close() {
    queue.failAll(Fault.SHUT_DOWN, "the test is over");
    registrations.close();
    nic.close();
    arena.close();
  }

  private List<Request> complete(List<RecordedTransfer> transfers) {
    List<Request> requests = finish(transfers);
    transfers.forEach(RecordedTransfer::assertCompleted);
    return requests;
  }

  private Grant grant() {
    Grant grant = grants.add(arena.allocate(BYTES, Long.BYTES));
    registrations.add(grant);
    return grant;
  }

  private DataPath observe() throws ReflectiveOperationException {
    var type = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
    MethodHandle post = MethodHandles.lookup().bind(this, "post", type.toMethodType());
    MemorySegment copy =
        IbvContext.TYPE.allocate(arena).copyFrom(IbvContext.TYPE.at(nic.context().address()));
    IbvContextOps.POST_SEND.set(
        IbvContext.OPS.of(copy), Linker.nativeLinker().upcallStub(post, type, arena).address());
    return new DataPath(copy.address());
  }
}
