package dev.remora.remoting.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbered messages between three JVMs, under faults. See docs/internals/fault-test.md. */
class MessageFaultsTest {
  private static final long SEED = Long.getLong("seed", 7);

  @Test
  @Tag("slow")
  void eachFaultOnceOverShm() throws Exception {
    run("shm", 1000, 0);
  }

  @Test
  @Tag("long")
  void eachFaultOnceOverTcp() throws Exception {
    run("tcp", 1000, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  @Tag("long")
  @Timeout(value = 8, unit = TimeUnit.MINUTES)
  void tenMillionMessages(String transport) throws Exception {
    run(transport, 5000, 10_000_000);
  }

  /**
   * Deals each fault once, in a random order, and again until that many messages have arrived.
   *
   * @param stride the messages that each stream must deliver between two faults
   */
  private static void run(String transport, int stride, long messages) throws Exception {
    Path logs =
        Files.createTempDirectory(
            Files.createDirectories(Path.of("target", "message-faults")),
            transport + "-" + SEED + "-");
    System.out.printf(
        "Seed %d over %s, with the nodes' logs in %s%n", SEED, transport, logs.toAbsolutePath());
    var random = new Random(SEED);
    Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
    long start = System.nanoTime();
    try (var trio = new Trio(transport, SEED, logs)) {
      trio.start();
      Counts counts = settle(trio, stride);
      assertThat(counts.lost()).as("messages lost while the lanes opened").isZero();
      do {
        List<Fault> deck = new ArrayList<>(List.of(Fault.values()));
        deck.addAll(Collections.nCopies(messages == 0 ? 1 : 5, Fault.LANE_CUT));
        Collections.shuffle(deck, random);
        for (Fault fault : deck) {
          counts = survive(fault, trio, random, stride, counts);
          struck.merge(fault, 1, Integer::sum);
        }
      } while (counts.received() < messages);

      System.out.printf(
          "%s in %d s, with %s%n",
          counts, Duration.ofNanos(System.nanoTime() - start).toSeconds(), struck);
      assertThat(counts.huge()).isPositive();
      assertThat(counts.overLanes()).isGreaterThan(counts.overArtery());
    }
  }

  private static Counts survive(Fault fault, Trio trio, Random random, int stride, Counts before)
      throws Exception {
    fault.strike(trio, random);
    Counts after = settle(trio, stride);
    System.out.printf(
        "%s: %d arrived, %d lost%n",
        fault, after.received() - before.received(), after.lost() - before.lost());
    if (!fault.mayLose()) {
      assertThat(after.lost() - before.lost()).as("messages lost to %s", fault).isZero();
    }
    if (fault.replacesLanes()) {
      assertThat(after.channels()).as("channels after %s", fault).isGreaterThan(before.channels());
    }
    return after;
  }

  /** Waits until Artery and all lanes work, by when every loss so far has been counted. */
  private static Counts settle(Trio trio, int stride) throws Exception {
    trio.askAll("artery");
    trio.askAll("progress " + stride);
    return trio.askAll("count");
  }
}
