package dev.remora.internal.peer;

import dev.remora.internal.config.Settings;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.runtime.Mailbox;
import java.util.Collection;
import java.util.List;

/**
 * Brings paths that have fallen back to a slower transport back to a faster one. It lives inside a
 * {@link Peer}.
 *
 * <p>The trial path tries the faster ways while the peer has work, so a failure holds up nothing.
 * The pause between trials doubles.
 */
final class Upgrades {
  private final Settings.Paths settings;
  private final PeerPaths paths;
  private final Mailbox mailbox;
  private final Collection<Outbound> outbounds;

  private boolean pending;
  private int trials;
  private long lastTrialNanos;

  /** {@code outbounds} is a live view. */
  Upgrades(
      Settings.Paths settings, PeerPaths paths, Mailbox mailbox, Collection<Outbound> outbounds) {
    this.settings = settings;
    this.paths = paths;
    this.mailbox = mailbox;
    this.outbounds = outbounds;
  }

  /** What the trial path should try. */
  List<Way> candidates() {
    return outbounds.stream().flatMap(Outbound::fasterWays).distinct().toList();
  }

  void onConnected(PathId path, Way way) {
    for (Outbound outbound : outbounds) {
      if (outbound.fasterWays().anyMatch(way::equals)) {
        outbound.retire(way.transport() + " works again");
      }
    }
    if (path.equals(PathId.TRIAL)) {
      paths.path(path).detach("the trial has ended");
      onTrialEnded();
    } else {
      planTrial();
    }
  }

  void onTrialEnded() {
    pending = false;
    lastTrialNanos = paths.nanoTime();
    planTrial();
  }

  private void planTrial() {
    if (pending || candidates().isEmpty()) {
      return;
    }
    pending = true;
    trials = paths.nanoTime() - lastTrialNanos > settings.longestRest().toNanos() ? 0 : trials;
    mailbox.after(
        settings.rest(RailHealth.DOUBLINGS_BETWEEN_TRIES + trials++),
        () -> paths.whenNextUsed(() -> mailbox.execute(this::startTrial)));
  }

  private void startTrial() {
    if (paths.isClosed() || candidates().isEmpty()) {
      pending = false;
    } else {
      paths.path(PathId.TRIAL).connect();
    }
  }
}
