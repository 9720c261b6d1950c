package dev.remora.internal.submit;

import dev.remora.RdmaResult;
import dev.remora.internal.runtime.DepartedNodes;
import dev.remora.internal.runtime.Limiter;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.RequestQueue;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.RemoteCall;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;

/** The way to the {@link RemoteCalls} actor. Thread-safe. */
public final class RemoteCallsRef {
  private final Node node;
  private final Limiter limiter;
  private final RequestQueue<RemoteCalls.Request> requests = new RequestQueue<>();
  private final ActorRef<RemoteCalls.Command> actor;

  /** {@code spawn} starts the actor. */
  public RemoteCallsRef(
      Node node,
      Messenger messenger,
      DepartedNodes departed,
      Function<Behavior<RemoteCalls.Command>, ActorRef<RemoteCalls.Command>> spawn) {
    this.node = node;
    limiter = new Limiter(node.settings().limits().forwarded());
    actor = spawn.apply(RemoteCalls.create(node, messenger, limiter, requests, departed));
  }

  public ActorRef<RemoteCalls.Command> actor() {
    return actor;
  }

  /** The calls without a result. */
  int open() {
    return limiter.inside();
  }

  /** Returns false, with nothing begun, at the limit and after the close. */
  boolean trySend(RemoteCall call, long deadlineNanos, Consumer<RdmaResult> onResult) {
    if (!limiter.tryEnter()) {
      return false;
    }
    requests.add(new RemoteCalls.Request(call, deadlineNanos, onResult));
    actor.tell(new RemoteCalls.Requested());
    return true;
  }

  /** Why {@link #trySend} has returned false. */
  TransportException refusal() {
    return limiter.isClosed()
        ? node.shutDown()
        : new TransportException(
            Fault.OVERLOADED,
            "remora.limits.forwarded = %d operations are waiting for other nodes to run them; wait for some results first"
                .formatted(node.settings().limits().forwarded()));
  }
}
