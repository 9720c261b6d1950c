package dev.remora.internal.verbs;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An inbox's end for one SRD sender. It puts the sender's {@link Envelope}s in order, fills a
 * receive for each, and answers with receipts.
 *
 * <ul>
 *   <li>A datagram's buffer is posted again before its receipt goes, so the NIC always has one.
 *   <li>One receipt is under way at a time, so receipts arrive in order.
 *   <li>A message is delivered once its receipt has arrived, so a receiver that closes its inbox at
 *       once does not fail the send.
 * </ul>
 */
final class EfaInletEnd implements PassiveEnd {
  /** A window's worth of reads, and one receipt. */
  static final SrdEnd.Size SIZE =
      new SrdEnd.Size(
          Envelope.WINDOW + 1, Envelope.WINDOW, (long) Envelope.WINDOW * Envelope.BYTES);

  private final SrdEnd end;
  private final Requests requests;
  private final long chunkBytes;
  private final ReceiveQueue receives;
  private final ReceiveQueue.Claim claim;
  private final Arrivals arrivals;
  private final Runnable wake;

  /** The messages that no receipt has counted, by their place. */
  private final @Nullable IncomingMessage[] window = new IncomingMessage[Envelope.WINDOW];

  /** The messages of the receipt that is under way. */
  private final Deque<IncomingMessage> confirming = new ArrayDeque<>();

  // The numbers of the first message without a receipt, and of the first that lacks a receive or a
  // read. They wrap.
  private int confirmed;
  private int started;

  private int reads;
  private boolean released;
  private Consumer<String> onBreak = _ -> {};

  EfaInletEnd(
      SrdEnd end, EfaEndpoint peer, ReceiveQueue receives, Arrivals arrivals, Runnable wake) {
    this.end = end;
    this.receives = receives;
    this.arrivals = arrivals;
    this.wake = wake;
    requests = end.connect(peer);
    chunkBytes = end.chunkBytes(peer);
    claim = receives.claim(wake);
    for (int buffer = 0; buffer < Envelope.WINDOW; buffer++) {
      postBuffer(buffer);
    }
  }

  @Override
  public byte[] answer() {
    return end.endpoint().toBytes();
  }

  @Override
  public String state() {
    return end.state();
  }

  @Override
  public void onBreak(Consumer<String> listener) {
    onBreak = listener;
  }

  boolean isReleased() {
    return released;
  }

  /** As {@link Inlet#progress}. An end that fails releases itself, which frees its receives. */
  int progress() {
    if (released) {
      return 0;
    }
    int count = poll();
    try {
      for (;
          end.failure() == null && started - confirmed < Envelope.WINDOW && tryStart();
          started++) {
        count++;
      }
      if (end.failure() == null && confirming.isEmpty()) {
        confirm();
      }
    } finally {
      end.check("ibv_wr_complete", requests.ringDoorbell());
    }
    if (end.failure() != null) {
      onBreak.accept(end.failure());
      tryRelease();
      count++;
    }
    return count;
  }

  void arm() {
    if (!released) {
      end.fail(end.queues().watched().arm(wake));
    }
  }

  @Override
  public boolean tryRelease() {
    if (!released) {
      released = true;
      // First, so that no read fills a receive that has gone back.
      end.close();
      claim.cancel();
      // Their sender may have the receipt.
      deliver();
      for (int i = Envelope.WINDOW - 1; i >= 0; i--) {
        IncomingMessage message = window[Envelope.place(confirmed + (long) i)];
        if (message != null && message.receive != null) {
          receives.giveBack(message.receive);
        }
      }
    }
    return true;
  }

  private int poll() {
    CompletionQueue queue = end.completions();
    int count = end.poll();
    for (int i = 0; i < count && end.succeeded(i); i++) {
      long id = queue.requestId(i);
      switch (RequestKind.of(id)) {
        case RECEIVE -> onDatagram((int) id, queue.receivedBytes(i), queue.immediate(i));
        case SEND -> deliver();
        case RDMA -> {
          reads--;
          requireNonNull(window[Envelope.place(id)]).reads--;
        }
      }
    }
    return count;
  }

  private void onDatagram(int buffer, int bytes, OptionalInt number) {
    Envelope envelope = Envelope.read(end.region().memory(), offset(buffer));
    int ahead = number.orElse(confirmed - 1) - confirmed;
    int place = Envelope.place(confirmed + (long) ahead);
    if (ahead < 0
        || ahead >= Envelope.WINDOW
        || window[place] != null
        || envelope.length() < 0
        || envelope.length() > receives.maxBytes()
        || bytes != Envelope.datagramBytes(envelope.length())) {
      end.fail("it sent a malformed datagram");
    } else {
      window[place] = new IncomingMessage(envelope, buffer);
    }
  }

  /**
   * Takes the next message as far as it can go; true once all of its bytes are there or asked for.
   */
  private boolean tryStart() {
    IncomingMessage message = window[Envelope.place(started)];
    if (message == null || (message.receive == null && !tryUnpack(message))) {
      return false;
    }
    for (; message.needsRead() && reads < Envelope.WINDOW; reads++) {
      message.read(requests, RequestKind.RDMA.id(started), chunkBytes);
    }
    return !message.needsRead();
  }

  private boolean tryUnpack(IncomingMessage message) {
    message.receive = claim.take();
    if (message.receive == null) {
      return false;
    }
    if (!message.envelope.tryUnpack(
        end.region().memory(), offset(message.buffer), message.receive)) {
      end.fail(ReceiveQueue.CLOSED_MEMORY);
      receives.fail(ReceiveQueue.CLOSED_MEMORY);
      return false;
    }
    postBuffer(message.buffer);
    return true;
  }

  private void confirm() {
    for (; confirmed != started; confirmed++) {
      IncomingMessage message = requireNonNull(window[Envelope.place(confirmed)]);
      if (message.reads > 0) {
        break;
      }
      window[Envelope.place(confirmed)] = null;
      confirming.add(message);
    }
    if (!confirming.isEmpty()) {
      requests.send(RequestKind.SEND.id(0), confirmed).local(end.region(), 0, 1);
    }
  }

  private void deliver() {
    while (!confirming.isEmpty()) {
      confirming.remove().deliver(arrivals);
    }
  }

  private void postBuffer(int buffer) {
    end.postReceive(buffer, offset(buffer), Envelope.BYTES);
  }

  private static long offset(int buffer) {
    return (long) buffer * Envelope.BYTES;
  }
}
