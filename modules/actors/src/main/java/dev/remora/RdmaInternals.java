package dev.remora;

import dev.remora.internal.model.Action;
import dev.remora.internal.model.Connection;
import dev.remora.internal.model.FileId;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.model.Share;
import dev.remora.internal.model.Slots;
import dev.remora.internal.model.Ticket;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.verbs.DeviceInfo;
import java.util.List;
import java.util.Map;
import org.apache.pekko.annotation.InternalApi;
import org.jspecify.annotations.Nullable;

/**
 * Not for users: it may change in any release. It lets Remora's internal packages make and open
 * this package's values, whose constructors and fields are not public.
 */
@InternalApi
public final class RdmaInternals {
  private RdmaInternals() {}

  public static RdmaBuffer buffer(Handle handle) {
    return new RdmaBuffer(handle);
  }

  public static Handle handleOf(RdmaBuffer buffer) {
    return buffer.handle();
  }

  public static Action actionOf(RdmaOp op) {
    return op.action;
  }

  /** Zero if the operation was given no timeout. */
  public static long timeoutNanosOf(RdmaOp op) {
    return op.timeoutNanos;
  }

  public static RdmaInbox inbox(InboxId id) {
    return new RdmaInbox(id);
  }

  public static InboxId idOf(RdmaInbox inbox) {
    return inbox.id();
  }

  public static RdmaFile file(FileId id) {
    return new RdmaFile(id);
  }

  public static FileId idOf(RdmaFile file) {
    return file.id();
  }

  public static Slots slotsOf(InboxOptions options) {
    return options.slots;
  }

  public static RdmaResult.Completed completed(
      long tag, long bytes, String transport, long previous, List<RdmaResult> parts) {
    return new RdmaResult.Completed(tag, bytes, transport, previous, parts, false);
  }

  public static RdmaResult.Failed failed(
      long tag, Fault fault, boolean touched, String message, List<RdmaResult> parts) {
    var outcome = touched ? RdmaResult.Outcome.UNKNOWN : RdmaResult.Outcome.NOT_APPLIED;
    return new RdmaResult.Failed(
        tag, RdmaResult.Reason.valueOf(fault.name()), outcome, message, parts);
  }

  public static RdmaException exception(RdmaResult.Failed failure, @Nullable Throwable cause) {
    return new RdmaException(failure, cause);
  }

  public static RegionSpec specOf(RegionOptions options) {
    return options.spec;
  }

  public static Share shareOf(Grant grant) {
    return grant.share;
  }

  public static RdmaDevice device(DeviceInfo info, boolean inUse) {
    return new RdmaDevice(info, inUse);
  }

  public static RdmaConnection connection(Connection connection) {
    return connection(connection, 0, "", 0);
  }

  public static RdmaConnection connection(
      Connection connection, int path, String route, long bytes) {
    return new RdmaConnection(connection, path, route, bytes);
  }

  public static RdmaEvent connected(RdmaConnection connection) {
    return new RdmaEvent.Connected(connection);
  }

  public static RdmaEvent disconnected(RdmaConnection connection, String reason) {
    return new RdmaEvent.Disconnected(connection, reason);
  }

  public static RdmaPublication publication(Publication publication) {
    return new RdmaPublication(publication);
  }

  public static Publication publicationOf(RdmaPublication publication) {
    return publication.publication;
  }

  public static RdmaEvent.Progress progress(Publication fetched, long bytes) {
    return new RdmaEvent.Progress(publication(fetched), 0, 0, bytes, fetched.size());
  }

  public static RdmaEvent.Progress progress(long tag, int target, long bytes, long size) {
    return new RdmaEvent.Progress(null, tag, target, bytes, size);
  }

  /**
   * What the parts of an action's result stand for: a group's operations, or a put for each target
   * of a broadcast.
   */
  public static List<RdmaOp> resultPartsOf(Action action) {
    return switch (action) {
      case Action.Group it -> partsOf(it);
      case Action.Broadcast it ->
          it.targets().stream()
              .<RdmaOp>map(target -> RdmaOp.put(buffer(it.source()), buffer(target)))
              .toList();
      default -> List.of();
    };
  }

  public static RdmaTicket ticket(Ticket ticket) {
    return new RdmaTicket(ticket);
  }

  public static Ticket ticketOf(RdmaTicket ticket) {
    return ticket.ticket();
  }

  public static RdmaPolled polled(
      Map<RdmaTicket, RdmaResult> results, List<RdmaTicket> pending, List<RdmaTicket> unknown) {
    return new RdmaPolled(results, pending, unknown);
  }

  public static RdmaResult.Completed staged(RdmaResult.Completed it) {
    return new RdmaResult.Completed(
        it.tag(), it.bytes(), it.transport(), it.previous(), it.parts(), true);
  }

  public static RdmaOp withAction(RdmaOp op, Action action) {
    return op.withAction(action);
  }

  @SuppressWarnings("unchecked") // Only RdmaOp makes groups.
  public static List<RdmaOp> partsOf(Action.Group group) {
    return (List<RdmaOp>) group.parts();
  }

  public static RdmaResult.Completed completed(long tag, long bytes, String transport) {
    return completed(tag, bytes, transport, 0, List.of());
  }

  public static RdmaResult.Failed failed(long tag, Fault fault, boolean touched, String message) {
    return failed(tag, fault, touched, message, List.of());
  }
}
