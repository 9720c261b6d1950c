package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.wire.RemoteCall;
import dev.remora.internal.wire.WireSizes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Parts of a large batch or sequence that one other node runs, and that go to it in one message. A
 * round trip of remoting for each part would take hundreds of times as long as the transfers.
 */
final class Bundle {
  /** Parts share a message only if they wait for the same nodes. */
  record Key(NodeId runner, RemoteCall.Partner partner) {
    /** Null for a part that runs here, or that involves an inbox or has a deadline of its own. */
    static @Nullable Key of(RdmaOp part, Placement placement) {
      Action action = actionOf(part);
      if (action instanceof Action.Group
          || action instanceof Action.Broadcast
          || RdmaInternals.timeoutNanosOf(part) != 0) {
        return null;
      }
      NodeId runner = placement.runner(action);
      return placement.node().is(runner) || Placement.inboxOf(action).isPresent()
          ? null
          : new Key(runner, placement.partner(action));
    }
  }

  private final long maxBytes;
  private final List<RdmaOp> parts = new ArrayList<>();
  private final List<Consumer<RdmaResult>> recorders = new ArrayList<>();
  private long bytes;

  Bundle(Node node) {
    maxBytes = node.settings().limits().forwardedBytes();
    bytes = WireSizes.of(RdmaOp.batch(List.of()), maxBytes);
  }

  int size() {
    return parts.size();
  }

  /** False if the message has no room for the part. */
  boolean tryAdd(RdmaOp part, Consumer<RdmaResult> recorder) {
    long more = WireSizes.of(part, maxBytes);
    if (bytes + more > maxBytes) {
      return false;
    }
    bytes += more;
    parts.add(part);
    recorders.add(recorder);
    return true;
  }

  /** Each part's recorder is called once, on any thread. */
  void forward(Router router, boolean ordered, long deadlineNanos) {
    if (!parts.isEmpty()) {
      router.runBy(
          ordered ? RdmaOp.sequence(parts) : RdmaOp.batch(parts), deadlineNanos, this::spread);
    }
  }

  private void spread(RdmaResult whole) {
    for (int i = 0; i < parts.size(); i++) {
      recorders
          .get(i)
          .accept(whole.parts().isEmpty() ? infer(parts.get(i), whole) : whole.parts().get(i));
    }
  }

  /** Derives a part's result from a whole whose parts exceeded the runner's size limit. */
  private static RdmaResult infer(RdmaOp part, RdmaResult whole) {
    return switch (whole) {
      case RdmaResult.Completed it ->
          RdmaInternals.completed(part.tag(), bytesOf(actionOf(part)), it.transport());
      case RdmaResult.Failed it -> Failures.sharing(part, it, "it went together with others: ");
    };
  }

  private static long bytesOf(Action action) {
    return switch (action) {
      case Action.Move it -> it.source().size();
      case Action.Gather it -> it.sources().stream().mapToLong(Handle::size).sum();
      case Action.Scatter it -> it.source().size();
      case Action.Rows it -> (long) it.offsets().length * it.rowSize();
      default -> throw new IllegalArgumentException(action + " is never bundled");
    };
  }
}
