package dev.remora.internal.tcp;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.io.IOException;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Takes one connection's sends, one at a time, from its socket into an inbox's receives. */
final class Delivery {
  private final ReceiveQueue receives;
  private final Arrivals arrivals;
  private final ReceiveQueue.Claim claim;
  private @Nullable Receive receive;
  private int length;
  private OptionalInt immediate = OptionalInt.empty();

  /** {@code wake} runs, on any thread, when a {@link #tryTake} that failed will work. */
  Delivery(ReceiveQueue receives, Arrivals arrivals, Runnable wake) {
    this.receives = receives;
    this.arrivals = arrivals;
    this.claim = receives.claim(wake);
  }

  /** Starts a message; false if it is too long for the inbox. */
  boolean begin(int bytes, OptionalInt itsImmediate) {
    length = bytes;
    immediate = itsImmediate;
    return bytes <= receives.maxBytes();
  }

  /** Whether the message has a receive. If not, it is in line for one. */
  boolean tryTake() {
    if (receive == null) {
      receive = claim.take();
    }
    return receive != null;
  }

  /** Reads some of the message's last {@code left} bytes, and returns how many. */
  int read(FrameInput in, int left) throws IOException {
    Receive into = requireNonNull(receive);
    return in.readInto(
        into.grant().memory(), into.offset() + length - left, Math.min(left, Frames.MAX_PAYLOAD));
  }

  /** Hands over a message that is whole; false if its receive's memory is gone. */
  boolean finish() {
    Receive filled = requireNonNull(receive);
    if (!filled.grant().memory().scope().isAlive()) {
      onClosedMemory();
      return false;
    }
    receive = null;
    arrivals.onArrival(filled, length, immediate);
    return true;
  }

  void onClosedMemory() {
    receives.fail(ReceiveQueue.CLOSED_MEMORY);
    cancel();
  }

  /** Drops the message, if there is one, and gives back its receive or its place in the line. */
  void cancel() {
    claim.cancel();
    Receive unused = receive;
    receive = null;
    if (unused != null) {
      receives.giveBack(unused);
    }
  }
}
