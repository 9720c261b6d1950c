package dev.remora.internal.transport.spi;

import dev.remora.internal.transport.base.Releasable;

/** The target's half of a connection. Once it is released, nothing more arrives through it. */
public interface PassiveEnd extends Releasable {
  /** What the initiator's {@link Pending#connect} needs. It travels over remoting. */
  byte[] answer();

  /** As {@link Link#state()}. Not called once the release has begun. */
  default String state() {
    return "RTS";
  }
}
