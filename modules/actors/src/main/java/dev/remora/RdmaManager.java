package dev.remora;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.annotation.DoNotInherit;

/** Makes the messages for {@link Rdma#manager()}. */
public final class RdmaManager {
  private RdmaManager() {}

  /** A message for a node's manager. It can be sent to another node's manager too. */
  @DoNotInherit
  public interface Command {}

  /** Runs {@link RdmaOp#put(RdmaBuffer, RdmaBuffer)}; {@code replyTo} gets exactly one result. */
  public static Command put(RdmaBuffer source, RdmaBuffer target, ActorRef<RdmaResult> replyTo) {
    return run(RdmaOp.put(source, target), replyTo);
  }

  /** Runs {@link RdmaOp#get(RdmaBuffer, RdmaBuffer)}; {@code replyTo} gets exactly one result. */
  public static Command get(RdmaBuffer source, RdmaBuffer target, ActorRef<RdmaResult> replyTo) {
    return run(RdmaOp.get(source, target), replyTo);
  }

  /**
   * Runs an operation; {@code replyTo} gets exactly one result. To do without, give {@code
   * system.ignoreRef()}.
   */
  public static Command run(RdmaOp op, ActorRef<RdmaResult> replyTo) {
    return new RdmaRequest.Run(requireNonNull(op, "op"), requireNonNull(replyTo, "replyTo"));
  }

  /**
   * Starts an operation; {@code replyTo} gets a ticket at once. The result waits for a {@link
   * #poll} for {@code remora.ticket-expiry}.
   */
  public static Command submit(RdmaOp op, ActorRef<RdmaTicket> replyTo) {
    return new RdmaRequest.Submit(requireNonNull(op, "op"), requireNonNull(replyTo, "replyTo"));
  }

  /**
   * Collects the results that are ready, without waiting for the others; {@code replyTo} gets one
   * answer. Tickets of other nodes are polled there.
   */
  public static Command poll(List<RdmaTicket> tickets, ActorRef<RdmaPolled> replyTo) {
    return new RdmaRequest.Poll(List.copyOf(tickets), requireNonNull(replyTo, "replyTo"));
  }
}
