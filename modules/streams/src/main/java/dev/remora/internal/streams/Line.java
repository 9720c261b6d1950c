package dev.remora.internal.streams;

import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Sends one end's signals to its partner. Thread-safe, so that heartbeats go on while the stream's
 * thread is busy in a neighbouring stage.
 */
final class Line {
  private final ActorRef self;
  private volatile @Nullable ActorRef partner;
  private volatile @Nullable Shortcut shortcut;
  private volatile Signal latest;

  Line(ActorRef self, Signal first) {
    this.self = self;
    latest = first;
  }

  @Nullable ActorRef partner() {
    return partner;
  }

  void connect(ActorRef to) {
    partner = to;
  }

  /** Stores the signal for the next {@link #repeat()}, without sending it. */
  void note(Signal signal) {
    latest = signal;
  }

  void say(Signal signal) {
    note(signal);
    send(signal);
  }

  /** Sends a signal in which only the position is new, through the inbox if possible. */
  void advance(Signal signal, long position) {
    note(signal);
    Shortcut faster = shortcut;
    if (faster == null || !faster.carry(position)) {
      send(signal);
    }
  }

  void take(Shortcut faster) {
    shortcut = faster;
  }

  void repeat() {
    send(latest);
  }

  /** Sends a signal that is not repeated, and so may be lost. */
  void send(Signal signal) {
    ActorRef to = partner;
    if (to != null) {
      to.tell(signal, self);
    }
  }
}
