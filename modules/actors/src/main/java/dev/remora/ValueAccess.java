package dev.remora;

import dev.remora.internal.transport.Fault;
import dev.remora.internal.value.Connection;
import dev.remora.internal.value.Handle;
import dev.remora.internal.value.Lifetime;
import dev.remora.internal.value.Move;
import dev.remora.internal.value.Share;
import dev.remora.internal.value.Ticket;
import dev.remora.internal.value.Values;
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
  public Move moveOf(RdmaOp op) {
    return op.move;
  }

  @Override
  public RdmaResult.Completed completed(long tag, long bytes, String transport) {
    return new RdmaResult.Completed(tag, bytes, transport);
  }

  @Override
  public RdmaResult.Failed failed(long tag, Fault fault, boolean touched, String message) {
    var outcome = touched ? RdmaResult.Outcome.UNKNOWN : RdmaResult.Outcome.NOT_APPLIED;
    return new RdmaResult.Failed(tag, RdmaResult.Reason.valueOf(fault.name()), outcome, message);
  }

  @Override
  public RdmaException exception(RdmaResult.Failed failure, @Nullable Throwable cause) {
    return new RdmaException(failure, cause);
  }

  @Override
  public Lifetime lifetimeOf(RegionOptions options) {
    return options.lifetime;
  }

  @Override
  public Share shareOf(Grant grant) {
    return grant.share;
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
}
