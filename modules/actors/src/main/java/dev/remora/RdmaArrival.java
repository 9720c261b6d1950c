package dev.remora;

import java.util.OptionalInt;
import org.apache.pekko.actor.Address;
import org.apache.pekko.annotation.DoNotInherit;
import org.apache.pekko.util.ByteString;

/**
 * A send, signal or notification that has come to an inbox. Each takes one receive, which it keeps
 * until {@link #release()}. It stays on this node, where any thread may use it.
 */
@DoNotInherit
public interface RdmaArrival {
  /** The inbox that it came to. */
  RdmaInbox inbox();

  /** The node that ran the operation. */
  Address from();

  /** The sender's 32 bits, if it gave any. */
  OptionalInt immediate();

  /** The bytes that were sent; zero for a signal or a notification. */
  int length();

  /**
   * A copy of the message, which outlives the arrival.
   *
   * @throws IllegalStateException if the arrival or its memory has been released
   */
  ByteString bytes();

  /**
   * The message where it landed, to be used without a copy until the release. A slot's handle is a
   * slice of all the inbox's slots.
   *
   * @throws IllegalStateException if the arrival has been released
   */
  RdmaBuffer buffer();

  /** Gives the slot back to the inbox. A posted buffer is not posted again. May be called again. */
  void release();
}
