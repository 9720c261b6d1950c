package dev.remora.internal.broadcast;

import dev.remora.internal.device.Devices;
import dev.remora.internal.wire.BroadcastMessage.Have;
import dev.remora.internal.wire.BroadcastMessage.Source;
import dev.remora.internal.wire.BroadcastMessage.Urge;
import dev.remora.internal.wire.BroadcastMessage.Want;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a feed's parent is what makes it slow. A feed cannot tell that from its rate,
 * so it races a few blocks of a source further up against the parent.
 *
 * <p>Only a source that is far ahead is raced, once, and again when the feed's rate has halved.
 * Each source waits four times as long for its turn as the one before it. So of the nodes behind a
 * slow one, the first moves past it, and the others have no cause to.
 */
final class Probes {
  /** A source must be so many blocks ahead for each hop. In a healthy pipeline it is a few. */
  static final int LEAD = 16;

  private static final int RACE_BLOCKS = 4;
  private static final int FIRST_PERIOD_TICKS = 2;
  private static final double LEAST_GAIN = 2.5;

  /** The turns of the source at one distance. */
  private static final class Turns {
    long delivered;
    long mostInPeriod;
    boolean raced;
  }

  private static final class Race {
    final Source source;
    final int distance;
    final int token;
    final Turns turns;
    final long inPeriod;
    int idleTicks;
    int left = RACE_BLOCKS;

    Race(Source source, int distance, int token, Turns turns, long inPeriod) {
      this.source = source;
      this.distance = distance;
      this.token = token;
      this.turns = turns;
      this.inPeriod = inPeriod;
    }
  }

  private final Site site;
  private final Fetch fetch;
  private final Copy copy;
  private final Feed feed;
  private final Map<Integer, Turns> byDistance = new HashMap<>();

  private @Nullable Race race;
  private long ticks;
  private long delivered;
  private boolean parentSharesHost;

  Probes(Site site, Fetch fetch, Copy copy, Feed feed) {
    this.site = site;
    this.fetch = fetch;
    this.copy = copy;
    this.feed = feed;
  }

  /** The feed has a new parent. */
  void reset() {
    byDistance.clear();
    race = null;
    ticks = 0;
    delivered = 0;
    parentSharesHost = false;
  }

  void onDelivered(String transport) {
    delivered++;
    parentSharesHost = transport.equals(Devices.SHM) || transport.equals("local");
  }

  void tick(List<Source> sources) {
    ticks++;
    if (race != null && ++race.idleTicks > 2 * site.ticks().patience()) {
      race = null;
    }
    // The farthest first, because the nearer ones have more turns.
    for (int distance = (int) sources.stream().skip(1).takeWhile(Source::near).count();
        distance > 0;
        distance--) {
      if (ticks % periodOf(distance) == 0) {
        onTurn(sources.get(distance), distance);
      }
    }
  }

  void onHave(Have have) {
    Race present = race;
    if (present == null || have.token() != present.token) {
      return;
    }
    if (have.checksums().length < LEAD * present.distance) {
      race = null;
    } else {
      // An empty get first, so that the race does not include a handshake.
      site.get(
          have.buffer().slice(0, 0),
          empty -> {
            empty.discard();
            start(present, have);
          },
          _ -> end(present));
    }
  }

  private void onTurn(Source source, int distance) {
    Turns turns = byDistance.computeIfAbsent(distance, _ -> new Turns());
    long inPeriod = delivered - turns.delivered;
    turns.delivered = delivered;
    turns.mostInPeriod = Math.max(turns.mostInPeriod, inPeriod);
    if (race == null && !parentSharesHost && (!turns.raced || 2 * inPeriod < turns.mostInPeriod)) {
      race = new Race(source, distance, fetch.nextToken(), turns, inPeriod);
      site.send(
          source.node(),
          new Want(
              source.copy(),
              copy.number,
              race.token,
              feed.firstMissing(),
              feed.stride,
              Urge.PROBE));
    }
  }

  private void start(Race present, Have have) {
    long startNanos = site.nanoTime();
    long before = delivered;
    for (int i = 0; i < RACE_BLOCKS && present.equals(race) && fetch.isRunning(); i++) {
      site.get(
          copy.slice(have.buffer(), have.first() + i * feed.stride),
          block -> {
            site.meters().onReceived(block.origin().transport(), block.origin().bytes());
            block.discard();
            present.idleTicks = 0;
            if (--present.left == 0 && present.equals(race)) {
              judge(present, delivered - before, site.nanoTime() - startNanos);
            }
          },
          _ -> end(present));
    }
  }

  /**
   * Blocks come in bursts, so the source must beat the parent both during the race and on average.
   */
  private void judge(Race present, long ofParent, long nanos) {
    end(present);
    double periodNanos = (double) periodOf(present.distance) * Site.TICK.toNanos();
    boolean beatsAverage = RACE_BLOCKS * periodNanos > LEAST_GAIN * present.inPeriod * nanos;
    if (beatsAverage && RACE_BLOCKS > LEAST_GAIN * ofParent && !parentSharesHost) {
      feed.prefer(present.source);
    }
  }

  private void end(Race present) {
    if (present.equals(race)) {
      race = null;
      present.turns.raced = true;
      present.turns.mostInPeriod = present.inPeriod;
    }
  }

  private static long periodOf(int distance) {
    return (long) FIRST_PERIOD_TICKS << (2 * (distance - 1));
  }
}
