package dev.remora.internal.node;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.peer.Route;
import dev.remora.internal.peer.Task;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.Fault;
import dev.remora.internal.transport.Grant;
import dev.remora.internal.transport.TransportException;
import dev.remora.internal.transport.Verb;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.Handle;
import dev.remora.internal.value.Move;
import dev.remora.internal.value.NodeId;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks an operation and sends it to the actor that sees it through. It has no state of its own,
 * so the manager and any caller's thread share it.
 */
final class Router {
  private final Node node;
  private final Routes routes;
  private final Gate forwarded;
  private final Consumer<Forwards.Forward> forwards;

  Router(Node node, Routes routes, Gate forwarded, Consumer<Forwards.Forward> forwards) {
    this.node = node;
    this.routes = routes;
    this.forwarded = forwarded;
    this.forwards = forwards;
  }

  /** Starts an operation. {@code onResult} is called once, on any thread, and must not block. */
  void run(RdmaOp op, Consumer<RdmaResult> onResult) {
    try {
      route(op, onResult);
    } catch (RuntimeException e) {
      onResult.accept(Failures.refused(op, TransportException.from(e)));
    }
  }

  private void route(RdmaOp op, Consumer<RdmaResult> onResult) {
    Move move = VALUES.moveOf(op);
    check(move);
    boolean write =
        switch (move.kind()) {
          case PUT -> true;
          case GET -> false;
          case COPY -> node.is(move.source().owner()) || !node.is(move.target().owner());
        };
    NodeId runner = (write ? move.source() : move.target()).owner();
    long deadline = System.nanoTime() + op.timeout().toNanos();
    if (node.is(runner)) {
      start(op, write, deadline, onResult);
    } else {
      NodeId partner = (write ? move.target() : move.source()).owner();
      forward(new Errand.Operation(op, runner, partner), deadline, onResult);
    }
  }

  /** Has another node do something, or throws why not. */
  void forward(Errand errand, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (forwarded.tryEnter()) {
      forwards.accept(new Forwards.Forward(errand, deadlineNanos, onResult));
    } else {
      throw forwarded.isClosed()
          ? node.shutDown()
          : new TransportException(
              Fault.OVERLOADED,
              "remora.limits.forwarded = %d operations are waiting for other nodes to run them; wait for some results first"
                  .formatted(node.settings().limits().forwarded()));
    }
  }

  private void check(Move move) {
    if (routes.refusesAll()) {
      throw node.shutDown();
    }
    if (move.source().size() > move.target().size()) {
      throw new TransportException(
          Fault.INVALID,
          "the source has %d bytes, but the target only %d; slice the source"
              .formatted(move.source().size(), move.target().size()));
    }
    if (move.target().readOnly()) {
      throw new TransportException(Fault.ACCESS_DENIED, "the target is read-only");
    }
  }

  private void start(RdmaOp op, boolean write, long deadline, Consumer<RdmaResult> onResult) {
    Move move = VALUES.moveOf(op);
    Grant source = null;
    Grant target = null;
    Task task;
    try {
      source = acquireIfLocal(move.source(), false);
      target = acquireIfLocal(move.target(), true);
      var from = new Task.End(move.source(), source);
      var to = new Task.End(move.target(), target);
      Route route = routes.enter((write ? to : from).handle().owner());
      task =
          write
              ? new Task(op, Verb.WRITE, from, to, route, deadline, onResult)
              : new Task(op, Verb.READ, to, from, route, deadline, onResult);
    } catch (RuntimeException e) {
      Stream.of(source, target).filter(Objects::nonNull).forEach(Grant::release);
      throw e;
    }
    if (source != null && target != null) {
      long shift = address(target, move.target()) - address(source, move.source());
      if (shift > 0 && shift < move.source().size()) {
        task.moveLastChunkFirst();
      }
    }
    task.route().send(task);
  }

  private @Nullable Grant acquireIfLocal(Handle handle, boolean isTarget) {
    if (!node.is(handle.owner())) {
      return null;
    }
    String end = isTarget ? "the target" : "the source";
    Grant grant = node.grants().find(handle.grant().slot(), handle.grant().key());
    if (grant != null && !grant.allows(handle.offset(), handle.size(), isTarget)) {
      throw new TransportException(
          Fault.ACCESS_DENIED, end + " was not granted with that range or access");
    }
    if (grant == null || !grant.tryAcquire()) {
      throw new TransportException(Fault.STALE_HANDLE, end + " has been released or revoked");
    }
    return grant;
  }

  private static long address(Grant grant, Handle handle) {
    return grant.memory().address() + handle.offset();
  }
}
