package dev.remora.internal.staging;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.runtime.Node;

/**
 * Pins this node's ends of an operation from before its first step to its result, so that a release
 * waits for it.
 */
record PinnedEnds(Node node, Pins pins) {
  /**
   * Returns the operation with handles that stay usable while such a release waits. Throws if a
   * local end is stale.
   */
  RdmaOp pin(RdmaOp op) {
    return RdmaInternals.withAction(
        op,
        switch (actionOf(op)) {
          case Action.Move it ->
              new Action.Move(it.kind(), source(it.source()), target(it.target()), it.notice());
          case Action.Gather it ->
              new Action.Gather(
                  it.sources().stream().map(this::source).toList(),
                  target(it.target()),
                  it.notice());
          case Action.Scatter it ->
              new Action.Scatter(
                  source(it.source()), it.targets().stream().map(this::target).toList());
          case Action.Rows it ->
              new Action.Rows(
                  source(it.source()),
                  it.offsets(),
                  it.rowSize(),
                  target(it.target()),
                  it.targetOffsets());
          case Action.Send(Handle source, var inbox, var immediate) ->
              new Action.Send(source == null ? null : source(source), inbox, immediate);
          case Action other -> other;
        });
  }

  private Handle source(Handle handle) {
    return pin(handle, false);
  }

  private Handle target(Handle handle) {
    return pin(handle, true);
  }

  private Handle pin(Handle handle, boolean isTarget) {
    return pins.acquireIfLocal(handle, isTarget) == null
        ? handle
        : new Handle(handle.owner(), handle.grant(), handle.offset(), handle.size(), true);
  }
}
