package dev.remora.internal.shm;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The inbox's end of a {@link Ring}: copies one sender's messages into receives. It checks every
 * position and length that it reads there, and ends the connection if one is wrong.
 */
final class RingEnd implements PassiveEnd {
  private final ReceiveQueue receives;
  private final ReceiveQueue.Claim claim;
  private final Arrivals arrivals;
  private final Parts parts;
  private final Ring ring;
  private long consumed;
  private long delivered;
  private boolean stopped;

  // The message under way.
  private @Nullable Receive receive;
  private int length;
  private OptionalInt immediate = OptionalInt.empty();
  private long copied;

  /** What an end takes over. The lane serves the sender's writes. */
  record Parts(PassiveEnd lane, MemFile file, Ring ring, Bell bell, InboxAnswer answer) {}

  RingEnd(Parts parts, ReceiveQueue receives, Arrivals arrivals, Runnable wake) {
    this.parts = parts;
    this.ring = parts.ring;
    this.receives = receives;
    this.arrivals = arrivals;
    this.claim = receives.claim(wake);
    parts.bell.setWake(wake);
  }

  @Override
  public byte[] answer() {
    return parts.answer.toBytes();
  }

  @Override
  public String state() {
    return stopped ? "ERR" : "RTS";
  }

  boolean isStopped() {
    return stopped;
  }

  /** Takes what has been written, as far as there are receives. Returns how many bytes that was. */
  long drain() {
    if (stopped) {
      return 0;
    }
    long before = consumed;
    long written = ring.written();
    long pending = written - consumed;
    if (pending < 0
        || pending > Ring.CAPACITY
        || pending != Ring.padded(pending)
        || ring.hasHungUp()
        || parts.bell.isCutOff()) {
      stop();
    }
    while (!stopped && consumed < written && (receive != null || tryBegin())) {
      copySlice(requireNonNull(receive), written);
    }
    return consumed - before;
  }

  private boolean tryBegin() {
    length = ring.lengthAt(consumed);
    if (length < 0 || length > receives.maxBytes()) {
      stop();
      return false;
    }
    receive = claim.take();
    if (receive == null) {
      return false;
    }
    immediate = ring.immediateAt(consumed);
    consumed += Ring.HEADER_BYTES;
    copied = 0;
    return true;
  }

  private void copySlice(Receive into, long written) {
    long bytes = Math.min(length - copied, Math.min(written - consumed, RingLink.SLICE_BYTES));
    if (!tryCopy(into, bytes)) {
      ring.setBadReceive();
      receives.fail(ReceiveQueue.CLOSED_MEMORY);
      stop();
      return;
    }
    copied += bytes;
    consumed += Ring.padded(bytes);
    if (copied == length) {
      receive = null;
      arrivals.onArrival(into, length, immediate);
      delivered++;
    }
    if (ring.setConsumed(consumed, delivered)) {
      parts.bell.ringPeer();
    }
  }

  private boolean tryCopy(Receive into, long bytes) {
    MemorySegment memory = into.grant().memory();
    try {
      ring.get(consumed, memory, into.offset() + copied, bytes);
      return memory.scope().isAlive();
    } catch (IllegalStateException | WrongThreadException | InternalError closedOrTruncated) {
      return false;
    }
  }

  void arm() {
    if (!stopped) {
      ring.setOwnerSleeps();
    }
  }

  /** Sends end at once. It waits only for a sender that is frozen in the middle of a write. */
  @Override
  public boolean tryRelease() {
    stop();
    return parts.lane.tryRelease();
  }

  private void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    // The closed lane is what the woken sender sees.
    parts.lane.tryRelease();
    parts.bell.ringPeer();
    parts.bell.close();
    ring.unmap();
    parts.file.close();
    claim.cancel();
    if (receive != null) {
      receives.giveBack(receive);
      receive = null;
    }
  }
}
