package dev.remora.internal.transport;

/** The target's half of a connection. Once it is released, nothing more arrives through it. */
public interface PassiveEnd extends Releasable {
  /** What the initiator's {@link PendingLink#connect} needs. It travels over remoting. */
  byte[] answer();

  /** As {@link Link#state()}. Not called once the release has begun. */
  default String state() {
    return "RTS";
  }
}
