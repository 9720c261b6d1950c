package dev.remora.internal.transport.message;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import java.util.OptionalInt;

/**
 * A send or a signal on the node that runs it. The creator has checked its range, and pins its
 * grant until the owner of its {@link Outbox} has called exactly one of the {@code on} methods.
 */
public abstract class Message {
  /** The longest message. */
  public static final int MAX_BYTES = 8 << 20;

  final long inbox;
  final Grant source;
  final long offset;
  final int length;
  final OptionalInt immediate;
  final long deadlineNanos;

  // The rest belongs to the outbox.
  long id;

  /** The bytes that are in the channel, or -1 while the message waits to be pulled. */
  int written;

  boolean withdrawn;
  boolean ended;

  /** The deadline is on the clock of the outbox's owner. */
  protected Message(
      long inbox,
      Grant source,
      long offset,
      int length,
      OptionalInt immediate,
      long deadlineNanos) {
    this.inbox = inbox;
    this.source = source;
    this.offset = offset;
    this.length = length;
    this.immediate = immediate;
    this.deadlineNanos = deadlineNanos;
  }

  public final long deadlineNanos() {
    return deadlineNanos;
  }

  /** Whether the receiver of an announced message may have all of it. */
  final boolean isWhole() {
    return written == length;
  }

  /** The message is in a receive of its inbox. */
  protected abstract void onCompleted(String transport);

  /** {@code touched} is false only if the message has not arrived and never will. */
  protected abstract void onFailed(Fault fault, String detail, boolean touched);
}
