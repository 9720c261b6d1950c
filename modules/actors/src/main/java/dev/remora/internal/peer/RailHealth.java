package dev.remora.internal.peer;

import dev.remora.internal.config.Settings;
import dev.remora.internal.poller.Rail;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a {@link RailKeeper} knows of one rail: whether it answers, and when to try it again. */
final class RailHealth {
  /** A rail is dead after so many checks without a sign of life, if another rail answers. */
  private static final int SILENT_CHECKS = 3;

  /** A rail whose transfers stand still is given longer while it answers pings, or has yet to. */
  private static final int STUCK_CHECKS = 50;

  /**
   * A rail may come back seconds before its control channel does. Until then its transfers are the
   * only sign of life.
   */
  private static final int UNPINGED_CHECKS = 6;

  /** After a pause of the peer, its rails do not all answer within the same check. */
  private static final int WITNESS_CHECKS = 2;

  /** Failing to connect is no flap, and a link that returns should soon be used. */
  static final int DOUBLINGS_BETWEEN_TRIES = 2;

  final Rail rail;
  @Nullable ControlEnd control;
  String route = "";

  /** That of its last link; null if it has never been up. */
  @Nullable Way way;

  /**
   * Whether it has lost its link for no fault of its own, so that its transfers wait for the next.
   */
  boolean reconnecting;

  /** Whether users are shown the rail. */
  boolean listed;

  /** Whether the last try to connect has failed. */
  boolean unreachable;

  private final Settings.Paths settings;
  private long pongs;
  private boolean hasAnsweredPings;
  private long chunksDone;
  private int silentChecks;
  private int answeredChecks;
  private int stuckChecks;
  private int flaps;
  private int misses;
  private long upSinceNanos;
  private long restEndNanos;

  RailHealth(Rail rail, Settings.Paths settings, long nowNanos) {
    this.rail = rail;
    this.settings = settings;
    restEndNanos = nowNanos;
  }

  void onUp(long nowNanos) {
    upSinceNanos = nowNanos;
    unreachable = false;
    reconnecting = false;
    forgetChecks();
  }

  /** Starts a rest, which doubles with each loss that follows the last one soon. */
  Duration onDown(long nowNanos) {
    flaps = nowNanos - upSinceNanos > settings.longestRest().toNanos() ? 0 : flaps;
    Duration rest = settings.rest(flaps++);
    restEndNanos = nowNanos + rest.toNanos();
    return rest;
  }

  /**
   * NICs that have never reached each other most likely never will, and are tried ever less often.
   */
  void onUnreachable(long nowNanos) {
    unreachable = true;
    reconnecting = false;
    restEndNanos =
        nowNanos + settings.rest(DOUBLINGS_BETWEEN_TRIES + (listed ? 0 : misses++)).toNanos();
  }

  boolean hasRested(long nowNanos) {
    return nowNanos - restEndNanos >= 0;
  }

  void forgetChecks() {
    silentChecks = 0;
    answeredChecks = 0;
    stuckChecks = 0;
  }

  /** Counts what has come since the last check, and pings for the next. */
  void check() {
    count(control == null ? 0 : control.pongs(), rail.path.chunksDone());
    if (control != null) {
      control.ping();
    }
  }

  /** Takes the totals of its present control channel and of its path. */
  void count(long newPongs, long newChunksDone) {
    boolean completed = newChunksDone != chunksDone;
    boolean answered = completed || (newPongs != pongs && newPongs > 0);
    pongs = newPongs;
    hasAnsweredPings |= newPongs > 0;
    chunksDone = newChunksDone;
    silentChecks = answered ? 0 : silentChecks + 1;
    answeredChecks = answered ? answeredChecks + 1 : 0;
    stuckChecks = completed || !rail.hasTransfers() ? 0 : stuckChecks + 1;
  }

  /** Whether the rail shows that the peer runs, so that another's silence is that rail's fault. */
  boolean isWitness() {
    return rail.isUp() && answeredChecks >= WITNESS_CHECKS;
  }

  boolean isSilent() {
    long ofRoundTrip = 2 * rail.roundTripNanos() / settings.checkInterval().toNanos();
    return silentChecks > (pongs == 0 ? STUCK_CHECKS : SILENT_CHECKS + ofRoundTrip)
        || stuckChecks
            > (pongs == 0 && hasAnsweredPings ? UNPINGED_CHECKS + ofRoundTrip : STUCK_CHECKS);
  }
}
