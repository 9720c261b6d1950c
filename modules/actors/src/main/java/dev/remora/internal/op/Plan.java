package dev.remora.internal.op;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.peer.Holds;
import dev.remora.internal.peer.Route;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.value.Action;
import dev.remora.internal.value.Handle;
import dev.remora.internal.value.NodeId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How this node runs one checked operation: what it orders, and over which connection.
 *
 * @param backwards whether it copies within this node onto a later, overlapping range
 */
record Plan(Order order, NodeId peer, long channel, boolean backwards) {
  /** Acquires the operation's grants on this node into {@code holds}, or throws why not. */
  static Plan of(Action action, Placement placement, Holds holds) {
    return onRails(direct(action, placement, holds), placement);
  }

  /** As the other, for a run of moves. */
  static Plan of(Run run, Placement placement, Holds holds) {
    Action.Move first = run.first();
    boolean write = placement.writes(first);
    long[] near = write ? run.sourceOffsets() : run.targetOffsets();
    long[] far = write ? run.targetOffsets() : run.sourceOffsets();
    // Every handle lies within what it says of its grant, so one check of that covers them all.
    Grant local = holds.acquire((write ? first.source() : first.target()).whole(), !write);
    var rows = new Pieces.Rows(local, 0, near, 0, far, (int) first.source().size());
    return onRails(
        to(
            (write ? first.target() : first.source()).whole(),
            write ? Verb.WRITE : Verb.READ,
            rows,
            holds),
        placement);
  }

  private static Plan onRails(Plan plan, Placement placement) {
    return Rails.apply(plan, placement.node().is(plan.peer));
  }

  private static Plan direct(Action action, Placement placement, Holds holds) {
    return switch (action) {
      case Action.Move it -> move(it, placement.writes(it), holds);
      case Action.Gather it ->
          to(it.target(), Verb.WRITE, ranges(it.sources(), it.target(), false, holds), holds)
              .notifying(it.notice());
      case Action.Scatter it ->
          to(it.source(), Verb.READ, ranges(it.targets(), it.source(), true, holds), holds);
      case Action.Rows it ->
          to(it.source(), Verb.READ, rows(it, holds.acquire(it.target(), true)), holds);
      case Action.Atomic it -> atomic(it, holds.acquireIfLocal(it.word(), true));
      case Action.Send it -> send(it, holds);
      case Action.Await _, Action.Group _ ->
          throw new IllegalArgumentException(action + " is no transfer");
    };
  }

  private static Plan move(Action.Move move, boolean write, Holds holds) {
    Grant source = holds.acquireIfLocal(move.source(), false);
    Grant target = holds.acquireIfLocal(move.target(), true);
    Handle near = write ? move.source() : move.target();
    Handle far = write ? move.target() : move.source();
    long size = move.source().size();
    var range =
        new Pieces.Range(
            requireNonNull(write ? source : target), near.offset(), far.offset(), size);
    long shift =
        source == null || target == null
            ? 0
            : address(target, move.target()) - address(source, move.source());
    Order order = Order.move(write ? Verb.WRITE : Verb.READ, range, far.grant());
    return new Plan(order, far.owner(), Route.MAIN, shift > 0 && shift < size)
        .notifying(move.notice());
  }

  private static Plan to(Handle far, Verb verb, Pieces pieces, Holds holds) {
    holds.acquireIfLocal(far, verb == Verb.WRITE);
    return new Plan(Order.move(verb, pieces, far.grant()), far.owner(), Route.MAIN, false);
  }

  private static Pieces ranges(List<Handle> near, Handle far, boolean areTargets, Holds holds) {
    List<Pieces.Range> ranges = new ArrayList<>(near.size());
    long done = 0;
    for (Handle handle : near) {
      Grant grant = holds.acquire(handle, areTargets);
      long length = Math.min(handle.size(), far.size() - done);
      if (length > 0) {
        ranges.add(new Pieces.Range(grant, handle.offset(), far.offset() + done, length));
      }
      done += length;
    }
    return ranges.isEmpty() ? nothingOf(far) : new Pieces.Scattered(ranges);
  }

  private static Pieces rows(Action.Rows rows, Grant target) {
    return rows.offsets().length == 0 || rows.rowSize() == 0
        ? nothingOf(rows.source())
        : new Pieces.Rows(
            target,
            rows.target().offset(),
            rows.targetOffsets(),
            rows.source().offset(),
            rows.offsets(),
            rows.rowSize());
  }

  /** Moving nothing still shows whether the far handle lives. */
  private static Pieces nothingOf(Handle far) {
    return new Pieces.Range(Grant.NONE, 0, far.offset(), 0);
  }

  private static Plan atomic(Action.Atomic atomic, @Nullable Grant own) {
    Handle word = atomic.word();
    GrantRef grant = own == null ? word.grant() : own.ref();
    Order order =
        Order.atomic(atomic.verb(), grant, word.offset(), atomic.operand(), atomic.update());
    return new Plan(
        order, word.owner(), own != null && grant.nicAtomics() ? Route.OWN_NIC : Route.MAIN, false);
  }

  private static Plan send(Action.Send send, Holds holds) {
    Handle source = send.source();
    Order order =
        source == null
            ? Order.send(Grant.NONE, 0, 0)
            : Order.send(holds.acquire(source, false), source.offset(), source.size());
    if (send.immediate().isPresent()) {
      order = order.withImmediate(send.immediate().getAsInt());
    }
    return new Plan(order, send.inbox().owner(), send.inbox().number(), false);
  }

  Route.Key routeKey() {
    return new Route.Key(peer.incarnation(), channel);
  }

  private Plan notifying(Action.@Nullable Notice notice) {
    return notice == null
        ? this
        : new Plan(
            order.withImmediate(notice.immediate()), peer, notice.inbox().number(), backwards);
  }

  private static long address(Grant grant, Handle handle) {
    return grant.memory().address() + handle.offset();
  }
}
