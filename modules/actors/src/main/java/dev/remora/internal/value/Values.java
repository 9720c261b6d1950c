package dev.remora.internal.value;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaDevice;
import dev.remora.RdmaEvent;
import dev.remora.RdmaException;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaPolled;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import dev.remora.RegionOptions;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.verbs.DeviceInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes and opens the public values, whose constructors and insides are not public. */
public interface Values {
  Values VALUES = load();

  private static Values load() {
    try {
      var constructor = Class.forName("dev.remora.ValueAccess").getDeclaredConstructor();
      constructor.setAccessible(true);
      return (Values) constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("remora-actors is incomplete", e);
    }
  }

  RdmaBuffer buffer(Handle handle);

  Handle handleOf(RdmaBuffer buffer);

  Action actionOf(RdmaOp op);

  /** An operation with the tag and timeout of {@code op}. */
  RdmaOp withAction(RdmaOp op, Action action);

  /** Zero if the operation was given no timeout. */
  long timeoutNanosOf(RdmaOp op);

  RdmaResult.Completed completed(
      long tag, long bytes, String transport, long previous, List<RdmaResult> parts);

  /** The same result, of an operation that was staged. */
  RdmaResult.Completed staged(RdmaResult.Completed result);

  default RdmaResult.Completed completed(long tag, long bytes, String transport) {
    return completed(tag, bytes, transport, 0, List.of());
  }

  RdmaResult.Failed failed(
      long tag, Fault fault, boolean touched, String message, List<RdmaResult> parts);

  default RdmaResult.Failed failed(long tag, Fault fault, boolean touched, String message) {
    return failed(tag, fault, touched, message, List.of());
  }

  RdmaInbox inbox(InboxId id);

  InboxId idOf(RdmaInbox inbox);

  Slots slotsOf(InboxOptions options);

  RdmaException exception(RdmaResult.Failed failure, @Nullable Throwable cause);

  Placing placingOf(RegionOptions options);

  boolean wantsHugePages(RegionOptions options);

  Share shareOf(Grant grant);

  RdmaDevice device(DeviceInfo info, boolean inUse);

  RdmaConnection connection(Connection connection);

  RdmaEvent connected(RdmaConnection connection);

  RdmaEvent disconnected(RdmaConnection connection, String reason);

  RdmaTicket ticket(Ticket ticket);

  Ticket ticketOf(RdmaTicket ticket);

  RdmaPolled polled(
      Map<RdmaTicket, RdmaResult> results, List<RdmaTicket> pending, List<RdmaTicket> unknown);
}
