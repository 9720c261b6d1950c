package dev.remora.it;

import static dev.remora.Results.get;
import static dev.remora.it.CabledPair.MIB;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Cuts single paths under puts that overwrite one range with ever higher numbers. The source always
 * holds what the target must, so any byte of an older put that lands late is a difference.
 */
final class PathCuts implements AutoCloseable {
  private static final int PATHS = 3;
  private static final int RANGE_BYTES = MIB;
  private static final List<Integer> SIZES = List.of(64, 4096, 100_000, MIB / 2, RANGE_BYTES);
  private static final String SETTINGS =
      """
      pekko.scheduler.tick-duration = 1ms
      remora.spin = 0us
      remora.paths { check-interval = 8ms, first-rest = 1ms, longest-rest = 2ms }
      """;

  /**
   * What happens to a path while it carries a put. All but the first hold that put's bytes back.
   */
  enum Cut {
    /** Both ends are reset. */
    RESET,
    /** The initiator's ends are reset. The bytes come after a newer put has completed. */
    HALF_RESET,
    /** As the last, but the target is slow to close its end, and the bytes come before it has. */
    SLOW_FENCE,
    /** Nobody is told. The bytes come after the path was given up and a newer put has completed. */
    SILENCE,
    /** The bytes come a few milliseconds late, which may or may not cost the path. */
    DELAY
  }

  final CabledPair pair = new CabledPair(PATHS, SETTINGS);
  private final SplittableRandom random;
  private final MemorySegment source = pair.onA.segment().asSlice(0, RANGE_BYTES);
  private final MemorySegment target = pair.onB.segment().asSlice(0, RANGE_BYTES);
  private final Map<Cut, Integer> byKind = new EnumMap<>(Cut.class);
  private final Map<Integer, Integer> byPath = new TreeMap<>();
  private long number;

  PathCuts(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Deals so many cuts, and delays between them. Throws at the first violation. */
  String run(int cuts) {
    long start = System.nanoTime();
    pair.connectAll();
    for (int dealt = 0; dealt < cuts; ) {
      Cut cut = nextCut();
      deal(cut);
      dealt += cut == Cut.DELAY ? 0 : 1;
    }
    assertThat(byPath).as("the paths that were cut").hasSize(PATHS);
    return "%d cuts in %d s: %s, by path %s; %d puts, %.0f path failures, no late write"
        .formatted(
            cuts,
            TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start),
            byKind,
            byPath,
            number,
            pair.meter("remora.paths.failures"));
  }

  /** The kinds that wait for timers are the rarer ones. */
  private Cut nextCut() {
    int roll = random.nextInt(20);
    return roll < 1
        ? Cut.SILENCE
        : roll < 3 ? Cut.DELAY : roll < 6 ? Cut.SLOW_FENCE : roll < 9 ? Cut.RESET : Cut.HALF_RESET;
  }

  private void deal(Cut cut) {
    int size = SIZES.get(random.nextInt(SIZES.size()));
    long pauseMillis = random.nextInt(1, 8);
    CompletableFuture<Cable> hit = holdAfter(random.nextInt(size / 2));
    CompletableFuture<?> put = put(size);
    Cable cable = get(hit);
    CompletableFuture<Void> oldLinks = cable.whenLinksEnd();
    byKind.merge(cut, 1, Integer::sum);
    byPath.merge(pair.cables.indexOf(cable), 1, Integer::sum);

    pair.faultsOfB.keepsEnds = cut == Cut.SLOW_FENCE;
    switch (cut) {
      case RESET -> cable.breakOff();
      case HALF_RESET, SLOW_FENCE -> cable.resetInitiator();
      case SILENCE, DELAY -> {}
    }
    boolean mayWait = cut == Cut.SLOW_FENCE || cut == Cut.DELAY;
    if (!mayWait || endsWithin(put, pauseMillis)) {
      get(put);
      check(cut);
      put = put(size);
      if (mayWait) {
        endsWithin(put, pauseMillis);
      } else {
        get(put);
      }
    }
    cable.restore();
    if (cut != Cut.DELAY) {
      get(oldLinks);
    }
    pair.faultsOfB.keepsEnds = false;
    get(put);
    check(cut);
  }

  /** Holds the cable that reads the byte with that number, among those that all links read next. */
  private CompletableFuture<Cable> holdAfter(long bytes) {
    var hit = new CompletableFuture<Cable>();
    var read = new AtomicLong();
    for (Cable cable : pair.cables) {
      cable.onLinkBytes =
          count -> {
            // A handshake and a reply have fewer bytes than any put.
            long before = count < SIZES.getFirst() ? Long.MAX_VALUE : read.getAndAdd(count);
            if (before <= bytes && bytes < before + count) {
              cable.hold();
              hit.complete(cable);
            }
          };
    }
    return hit;
  }

  private CompletableFuture<?> put(int size) {
    number++;
    for (long at = 0; at < size; at += Long.BYTES) {
      source.set(JAVA_LONG, at, number);
    }
    return pair.run(pair.put(0, size));
  }

  private void check(Cut cut) {
    long at = target.mismatch(source) & -Long.BYTES;
    if (at >= 0) {
      throw new AssertionError(
          "late write after a %s: offset %d has the bytes of put %d, and not of put %d"
              .formatted(cut, at, target.get(JAVA_LONG, at), source.get(JAVA_LONG, at)));
    }
  }

  private static boolean endsWithin(CompletableFuture<?> put, long millis) {
    return put.thenApply(_ -> true).completeOnTimeout(false, millis, TimeUnit.MILLISECONDS).join();
  }

  @Override
  public void close() throws IOException {
    pair.close();
  }
}
