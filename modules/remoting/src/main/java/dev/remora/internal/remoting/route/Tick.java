package dev.remora.internal.remoting.route;

import java.time.Duration;
import org.apache.pekko.actor.DeadLetterSuppression;

/**
 * The routes' time. They count ticks and do not read a clock, so that a pause of this node is not
 * blamed on a peer.
 */
enum Tick implements DeadLetterSuppression {
  NOW;

  static final Duration INTERVAL = Duration.ofMillis(250);

  /** How often an unanswered question is asked again. */
  static final int RETRY = in(Duration.ofSeconds(1));

  static int in(Duration duration) {
    return (int) duration.dividedBy(INTERVAL);
  }
}
