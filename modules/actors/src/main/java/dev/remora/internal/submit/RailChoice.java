package dev.remora.internal.submit;

import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.Rail;
import dev.remora.internal.poller.Rails;
import dev.remora.internal.poller.TransferPath;
import dev.remora.internal.transport.memory.NicPair;
import dev.remora.internal.transport.queue.Transfer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses the rail or the other path of a transfer to a peer that has several rails. */
final class RailChoice {
  private RailChoice() {}

  /** Whether a transfer for that path may go to a rail instead. */
  static boolean applies(PathId wanted) {
    return wanted.kind() == PathId.Kind.TRANSFERS && wanted.stripe() == 0;
  }

  /**
   * Null if the transfer must take {@link #otherPath}.
   *
   * @param wanted names the NICs that its ends are placed on
   */
  static @Nullable Rail pick(Rails rails, Transfer transfer, PathId wanted, long nowNanos) {
    if (rails.isHeld()) {
      return null;
    }
    long bytes = transfer.pieces().bytes();
    Predicate<Rail> serves = it -> it.nics().serves(transfer.pieces(), transfer.remote());
    if (!wanted.equals(PathId.MAIN)) {
      return rails.pick(bytes, nowNanos, serves.and(it -> joins(it.nics(), wanted)));
    }
    // Through another NIC than the target's main one, an atomic becomes a remote call.
    Rail forAtomic =
        transfer.verb().isAtomic()
            ? rails.pick(bytes, nowNanos, it -> it.nics().target() == 0)
            : null;
    return forAtomic != null ? forAtomic : rails.pick(bytes, nowNanos, serves);
  }

  static TransferPath otherPath(Rails rails, TransferPath wanted) {
    if (rails.isHeld()) {
      return rails.parking();
    }
    if (!wanted.id().equals(PathId.MAIN)) {
      return wanted;
    }
    return rails.isAnyUp() ? wanted.peer().path(PathId.MAIN_NICS) : rails.parking();
  }

  /** An end that is not placed may use any NIC. */
  private static boolean joins(NicPair nics, PathId wanted) {
    return (wanted.initiatorNic() == 0 || wanted.initiatorNic() == nics.initiator())
        && (wanted.targetNic() == 0 || wanted.targetNic() == nics.target());
  }
}
