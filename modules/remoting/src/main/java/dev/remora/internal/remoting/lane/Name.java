package dev.remora.internal.remoting.lane;

import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/** A path or a manifest in a receiver's table. Thread-safe. */
public final class Name {
  public final String text;

  /** The actor of that path, if whoever resolved it knows that it will always be that one. */
  public volatile @Nullable ActorRef actor;

  Name(String text) {
    this.text = text;
  }
}
