package dev.remora;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.value.Action;
import dev.remora.internal.value.Connection;
import dev.remora.internal.value.Handle;
import dev.remora.internal.value.InboxId;
import dev.remora.internal.value.Placing;
import dev.remora.internal.value.Share;
import dev.remora.internal.value.Slots;
import dev.remora.internal.value.Ticket;
import dev.remora.internal.value.Values;
import dev.remora.internal.verbs.DeviceInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Opens this package's values to Remora's internals, so that their insides need not be public. */
final class ValueAccess implements Values {
  @Override
  public RdmaBuffer buffer(Handle handle) {
    return new RdmaBuffer(handle);
  }

  @Override
  public Handle handleOf(RdmaBuffer buffer) {
    return buffer.handle();
  }

  @Override
  public Action actionOf(RdmaOp op) {
    return op.action;
  }

  @Override
  public long timeoutNanosOf(RdmaOp op) {
    return op.timeoutNanos;
  }

  @Override
  public RdmaInbox inbox(InboxId id) {
    return new RdmaInbox(id);
  }

  @Override
  public InboxId idOf(RdmaInbox inbox) {
    return inbox.id();
  }

  @Override
  public Slots slotsOf(InboxOptions options) {
    return options.slots;
  }

  @Override
  public RdmaResult.Completed completed(
      long tag, long bytes, String transport, long previous, List<RdmaResult> parts) {
    return new RdmaResult.Completed(tag, bytes, transport, previous, parts);
  }

  @Override
  public RdmaResult.Failed failed(
      long tag, Fault fault, boolean touched, String message, List<RdmaResult> parts) {
    var outcome = touched ? RdmaResult.Outcome.UNKNOWN : RdmaResult.Outcome.NOT_APPLIED;
    return new RdmaResult.Failed(
        tag, RdmaResult.Reason.valueOf(fault.name()), outcome, message, parts);
  }

  @Override
  public RdmaException exception(RdmaResult.Failed failure, @Nullable Throwable cause) {
    return new RdmaException(failure, cause);
  }

  @Override
  public Placing placingOf(RegionOptions options) {
    return options.placing;
  }

  @Override
  public Share shareOf(Grant grant) {
    return grant.share;
  }

  @Override
  public RdmaDevice device(DeviceInfo info, boolean inUse) {
    return new RdmaDevice(info, inUse);
  }

  @Override
  public RdmaConnection connection(Connection connection) {
    return new RdmaConnection(connection);
  }

  @Override
  public RdmaEvent connected(RdmaConnection connection) {
    return new RdmaEvent.Connected(connection);
  }

  @Override
  public RdmaEvent disconnected(RdmaConnection connection, String reason) {
    return new RdmaEvent.Disconnected(connection, reason);
  }

  @Override
  public RdmaTicket ticket(Ticket ticket) {
    return new RdmaTicket(ticket);
  }

  @Override
  public Ticket ticketOf(RdmaTicket ticket) {
    return ticket.ticket();
  }

  @Override
  public RdmaPolled polled(
      Map<RdmaTicket, RdmaResult> results, List<RdmaTicket> pending, List<RdmaTicket> unknown) {
    return new RdmaPolled(results, pending, unknown);
  }

  @Override
  public boolean wantsHugePages(RegionOptions options) {
    return options.hugePages;
  }

  @Override
  public RdmaResult.Completed staged(RdmaResult.Completed it) {
    return new RdmaResult.Completed(
        it.tag(), it.bytes(), it.transport(), it.previous(), it.parts(), true);
  }

  @Override
  public RdmaOp withAction(RdmaOp op, Action action) {
    return op.withAction(action);
  }
}
