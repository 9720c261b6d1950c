package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.wire.RemoteCall;
import java.util.List;
import java.util.Optional;

/** Says which node runs an operation. */
record Placement(Node node) {
  /**
   * The node that runs an action. A batch or sequence runs on another node only if all its parts
   * do; a sequence's signals and atomics can run on any node.
   */
  NodeId runner(Action action) {
    return switch (action) {
      case Action.Move it -> (writes(it) ? it.source() : it.target()).owner();
      case Action.Gather it -> ownerOf(it.sources());
      case Action.Scatter it -> ownerOf(it.targets());
      case Action.Rows it -> it.target().owner();
      case Action.Broadcast it -> it.source().owner();
      case Action.Atomic _ -> node.id();
      case Action.Send(Handle source, _, _) -> source == null ? node.id() : source.owner();
      case Action.Await it -> it.inbox().owner();
      case Action.Group it -> commonRunner(it);
    };
  }

  boolean writes(Action.Move move) {
    return switch (move.kind()) {
      case PUT -> true;
      case GET -> false;
      case COPY -> node.is(move.source().owner()) || !node.is(move.target().owner());
    };
  }

  /** What the runner may have to wait for. */
  RemoteCall.Partner partner(Action action) {
    return awaitedBy(action)
        .map(inbox -> new RemoteCall.Partner(inbox.number(), true))
        .orElseGet(
            () ->
                RemoteCall.Partner.of(
                    inboxOf(action)
                        .map(InboxId::number)
                        .orElseGet(() -> farEnd(action).incarnation())));
  }

  /** Whether the runner of a transfer has its source. */
  boolean hasSource(Action action) {
    return action instanceof Action.Move move
        ? writes(move)
        : !(action instanceof Action.Scatter || action instanceof Action.Rows);
  }

  NodeId farEnd(Action action) {
    return switch (action) {
      case Action.Move it -> (writes(it) ? it.target() : it.source()).owner();
      case Action.Gather it -> it.target().owner();
      case Action.Scatter it -> it.source().owner();
      case Action.Rows it -> it.source().owner();
      case Action.Group it when !RdmaInternals.partsOf(it).isEmpty() ->
          farEnd(actionOf(RdmaInternals.partsOf(it).getFirst()));
      default -> runner(action);
    };
  }

  static Optional<InboxId> inboxOf(Action action) {
    return switch (action) {
      case Action.Move it -> Optional.ofNullable(it.notice()).map(Action.Notice::inbox);
      case Action.Gather it -> Optional.ofNullable(it.notice()).map(Action.Notice::inbox);
      case Action.Send it -> Optional.of(it.inbox());
      case Action.Await it -> Optional.of(it.inbox());
      case Action.Group it ->
          RdmaInternals.partsOf(it).stream()
              .flatMap(part -> inboxOf(actionOf(part)).stream())
              .findFirst();
      case Action.Scatter _, Action.Rows _, Action.Atomic _, Action.Broadcast _ -> Optional.empty();
    };
  }

  private static boolean runsAnywhere(Action action) {
    return action instanceof Action.Atomic
        || (action instanceof Action.Send send && send.source() == null);
  }

  private static Optional<InboxId> awaitedBy(Action action) {
    return switch (action) {
      case Action.Await it -> Optional.of(it.inbox());
      case Action.Group it ->
          RdmaInternals.partsOf(it).stream()
              .flatMap(part -> awaitedBy(actionOf(part)).stream())
              .findFirst();
      default -> Optional.empty();
    };
  }

  private NodeId ownerOf(List<Handle> handles) {
    return handles.isEmpty() ? node.id() : handles.getFirst().owner();
  }

  private NodeId commonRunner(Action.Group group) {
    NodeId common = null;
    for (RdmaOp part : RdmaInternals.partsOf(group)) {
      Action action = actionOf(part);
      if (group.ordered() && runsAnywhere(action)) {
        continue;
      }
      NodeId runner = runner(action);
      if (node.is(runner) || (common != null && !common.equals(runner))) {
        return node.id();
      }
      common = runner;
    }
    return common == null ? node.id() : common;
  }
}
