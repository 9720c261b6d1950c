package dev.remora.internal.transport.message;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.memory.MemoryFaults;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The undelivered messages of one {@link Intake} to one inbox. They get receives, and arrive, in
 * order.
 */
final class InboxStream {
  private static final class Incoming {
    final long id;
    final int length;
    final OptionalInt immediate;
    @Nullable Receive receive;

    /** A small message's bytes, while it has no receive. */
    byte @Nullable [] kept;

    int copied;

    Incoming(long id, int length, OptionalInt immediate) {
      this.id = id;
      this.length = length;
      this.immediate = immediate;
    }
  }

  final long inbox;
  private final Intake intake;
  private final ReceiveQueue receives;
  private final Arrivals arrivals;
  private final ReceiveQueue.Claim claim;

  /** The oldest messages, which have a receive. */
  private final Deque<Incoming> filling = new ArrayDeque<>();

  private final Deque<Incoming> waiting = new ArrayDeque<>();

  InboxStream(Intake intake, long inbox, Destination destination) {
    this.intake = intake;
    this.inbox = inbox;
    receives = destination.receives();
    arrivals = destination.arrivals();
    claim = receives.claim(() -> intake.wake(this));
  }

  boolean isEmpty() {
    return filling.isEmpty() && waiting.isEmpty();
  }

  /** Returns false if the frame breaks the protocol. */
  boolean onSend(Frame frame, int bodyBytes) {
    var message =
        new Incoming(
            frame.id(),
            frame.size(),
            frame.has(Frame.HAS_IMMEDIATE) ? OptionalInt.of(frame.value()) : OptionalInt.empty());
    boolean small = message.length <= Frame.SMALL_BYTES;
    if (bodyBytes > message.length
        || (small && bodyBytes != message.length)
        || filling.size() + waiting.size() == Frame.WINDOW) {
      return false;
    }
    if (message.length > receives.maxBytes()) {
      acknowledge(message, Verdict.TOO_LONG);
    } else if (!waiting.isEmpty() || !tryAssign(message)) {
      waiting.add(message);
      if (small) {
        message.kept =
            frame.buffer().asSlice(frame.bodyOffset(), bodyBytes).toArray(ValueLayout.JAVA_BYTE);
      }
    } else if (small || frame.has(Frame.EAGER)) {
      append(message, frame.buffer(), frame.bodyOffset(), bodyBytes);
    } else {
      intake.pull(inbox, message.id);
    }
    return true;
  }

  /**
   * Returns false if the frame breaks the protocol. Eager bytes that found no receive are dropped.
   */
  boolean onData(Frame frame, int bodyBytes) {
    Incoming message = find(filling, frame.id());
    if (message == null || message.copied != frame.size()) {
      return true;
    }
    if (bodyBytes > message.length - message.copied) {
      return false;
    }
    append(message, frame.buffer(), frame.bodyOffset(), bodyBytes);
    return true;
  }

  void onWithdraw(long id) {
    Incoming message = find(filling, id);
    message = message != null ? message : find(waiting, id);
    if (message != null) {
      refuse(message, Verdict.WITHDRAWN);
    }
  }

  /** Delivers the messages that are whole, and finds receives for those that wait. */
  void advance() {
    while (!isEmpty()) {
      Incoming first = filling.peek();
      if (receives.isClosed()) {
        refuse(first != null ? first : waiting.element(), Verdict.NO_INBOX);
      } else if (first != null && first.copied == first.length) {
        deliver(filling.remove());
      } else if (!waiting.isEmpty() && tryAssign(waiting.element())) {
        fill(waiting.remove());
      } else {
        return;
      }
    }
  }

  /** Drops all messages without a word, and leaves the inbox. */
  void cancel() {
    while (!filling.isEmpty()) {
      receives.giveBack(requireNonNull(filling.removeLast().receive));
    }
    waiting.clear();
    claim.cancel();
  }

  private boolean tryAssign(Incoming message) {
    // A sender that stalls holds at most half of the free receives, or one.
    message.receive = filling.isEmpty() ? claim.take() : claim.takeIfMoreThan(filling.size());
    return message.receive != null && filling.add(message);
  }

  private void fill(Incoming message) {
    byte[] kept = message.kept;
    if (kept == null) {
      intake.pull(inbox, message.id);
    } else {
      append(message, MemorySegment.ofArray(kept), 0, kept.length);
    }
  }

  private void append(Incoming message, MemorySegment from, long offset, int bytes) {
    Receive into = requireNonNull(message.receive);
    if (MemoryFaults.tryCopy(
        from, offset, into.grant().memory(), into.offset() + message.copied, bytes)) {
      message.copied += bytes;
    } else {
      receives.fail(ReceiveQueue.CLOSED_MEMORY);
      refuse(message, Verdict.BAD_RECEIVE);
    }
  }

  private void deliver(Incoming message) {
    CompletableFuture<?> delivered =
        arrivals.onArrival(requireNonNull(message.receive), message.length, message.immediate);
    if (delivered.state() == Future.State.SUCCESS) {
      acknowledge(message, Verdict.DELIVERED);
    } else {
      var _ =
          delivered.whenComplete(
              (_, lost) ->
                  intake.acknowledgeLater(
                      inbox,
                      message.id,
                      lost == null ? Verdict.DELIVERED : Verdict.LOST,
                      receives.free()));
    }
  }

  private void refuse(Incoming message, Verdict verdict) {
    Receive receive = message.receive;
    (receive == null ? waiting : filling).remove(message);
    if (receive != null) {
      receives.giveBack(receive);
    }
    acknowledge(message, verdict);
  }

  private void acknowledge(Incoming message, Verdict verdict) {
    intake.acknowledge(inbox, message.id, verdict, receives.free());
  }

  private static @Nullable Incoming find(Deque<Incoming> messages, long id) {
    for (Incoming message : messages) {
      if (message.id == id) {
        return message;
      }
    }
    return null;
  }
}
