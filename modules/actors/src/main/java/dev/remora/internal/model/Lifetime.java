package dev.remora.internal.model;

import java.time.Duration;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** What releases a region unasked: its owner's termination, or the end of its lease. */
public record Lifetime(@Nullable ActorRef<?> owner, @Nullable Duration lease) {
  public static Duration checked(Duration lease) {
    if (!lease.isPositive()) {
      throw new IllegalArgumentException("a lease must be positive, but it is " + lease);
    }
    return lease;
  }
}
