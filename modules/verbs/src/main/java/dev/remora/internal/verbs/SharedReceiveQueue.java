package dev.remora.internal.verbs;

import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.verbs.raw.DataPath;
import dev.remora.internal.verbs.raw.IbvRecvWr;
import dev.remora.internal.verbs.raw.IbvSge;
import dev.remora.internal.verbs.raw.IbvSrqInitAttr;
import dev.remora.internal.verbs.raw.QueueVerbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A shared receive queue, and the receives that the NIC holds through it. It has one owner. */
final class SharedReceiveQueue extends Resource {
  private final long address;
  private final DataPath dataPath;
  private final CompletionQueue completions;
  private final Provider provider;
  private final @Nullable ReceiveHeads heads;
  private final int maxBytes;
  private final MemorySegment request;
  private final MemorySegment headRange;
  private final MemorySegment range;
  private final MemorySegment refusedOut;

  /** By {@code wr_id}. Messages from several senders end in any order, so ids are pooled. */
  private final @Nullable Receive[] held;

  private final long[] postedAs;
  private final int[] freeIds;
  private int size;
  private long posts;

  /** Its receives take {@code maxBytes} each, and end in {@code completions}. */
  SharedReceiveQueue(Nic nic, CompletionQueue completions, int capacity, int maxBytes) {
    ProtectionDomain domain = nic.domain();
    int headBytes = Math.min(nic.provider().bytesCopiedByPoll(), maxBytes);
    // To some NICs, an entry of zero bytes is one of 2 GiB.
    int entries = (headBytes > 0 ? 1 : 0) + (maxBytes > headBytes ? 1 : 0);
    Arena arena = Arena.ofAuto();
    MemorySegment attr = IbvSrqInitAttr.TYPE.allocate(arena);
    IbvSrqInitAttr.MAX_WR.set(attr, capacity);
    IbvSrqInitAttr.MAX_SGE.set(attr, Math.max(entries, 1));
    ReceiveHeads madeHeads;
    long made;
    try (var undo = new Undo()) {
      madeHeads = headBytes > 0 ? ReceiveHeads.create(domain, capacity, headBytes, undo) : null;
      made =
          undo.keepFor(
              Calls.create(
                  "ibv_create_srq(max_wr " + capacity + ")",
                  errno -> QueueVerbs.createSrq(errno, domain.address(), attr)));
    }
    super(domain, completions);
    provider = nic.provider();
    heads = madeHeads;
    this.completions = completions;
    this.maxBytes = maxBytes;
    address = made;
    dataPath = domain.context().dataPath();
    held = new Receive[capacity];
    postedAs = new long[capacity];
    freeIds = IntStream.range(0, capacity).toArray();
    request = IbvRecvWr.TYPE.allocate(arena);
    MemorySegment ranges = IbvSge.TYPE.allocate(arena, 2);
    headRange = ranges.asSlice(0, IbvSge.TYPE.size());
    range = ranges.asSlice(IbvSge.TYPE.size());
    refusedOut = arena.allocate(ValueLayout.ADDRESS);
    IbvRecvWr.SG_LIST.set(request, (headBytes > 0 ? headRange : range).address());
    IbvRecvWr.NUM_SGE.set(request, entries);
  }

  long address() {
    return address;
  }

  CompletionQueue completions() {
    return completions;
  }

  Provider provider() {
    return provider;
  }

  int size() {
    return size;
  }

  /** There must be room. Returns the error, after which the receive is still the caller's. */
  int post(Receive receive) {
    int id = freeIds[size];
    IbvRecvWr.WR_ID.set(request, id);
    int headBytes = 0;
    if (heads != null) {
      heads.describe(id, headRange);
      headBytes = heads.bytesEach();
    }
    IbvSge.ADDR.set(range, receive.grant().localAddress() + receive.offset() + headBytes);
    IbvSge.LENGTH.set(range, maxBytes - headBytes);
    IbvSge.LKEY.set(range, receive.grant().lkey());
    int error = dataPath.postSrqRecv(address, request.address(), refusedOut.address());
    if (error == 0) {
      held[id] = receive;
      postedAs[id] = posts++;
      size++;
    }
    return error;
  }

  /** Takes out the receive that a completion names. */
  Receive remove(long requestId) {
    int id = (int) requestId;
    Receive receive = Objects.requireNonNull(held[id]);
    held[id] = null;
    freeIds[--size] = id;
    return receive;
  }

  /**
   * Sees that all of a message is in the receive that was just removed for it. False if the
   * receive's memory has been closed.
   */
  boolean tryFinish(long requestId, Receive receive, int length) {
    return receive.grant().memory().scope().isAlive()
        && (heads == null || heads.tryCopy((int) requestId, receive, length));
  }

  /** Takes out all, the oldest first. The queue must have been destroyed. */
  List<Receive> removeAll() {
    return IntStream.range(0, held.length)
        .filter(id -> held[id] != null)
        .boxed()
        .sorted(Comparator.comparingLong(id -> postedAs[id]))
        .map(this::remove)
        .toList();
  }

  @Override
  void destroy() {
    Calls.warnIfFailed("ibv_destroy_srq", QueueVerbs.destroySrq(address));
    if (heads != null) {
      heads.close();
    }
  }
}
