package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaBuffer;
import dev.remora.RegionOptions;
import dev.remora.Results;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Long use leaves nothing behind. */
@Tag("long")
class LeakTest {
  private static final int AT_ONCE = 100;

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void cyclesAndReconnectionsLeaveEverythingAtItsLevel(String transport) {
    // The first nodes make the JVM open jars and devices, which it never closes.
    try (Nodes first = new Nodes(transport)) {
      Member a = first.start();
      use(
          a,
          first.start(),
          filled(a.rdma(), 1000, 1).buffer(),
          RegionOptions.defaults(),
          AT_ONCE,
          1);
    }
    Footprint start = Footprint.now();
    try (Nodes nodes = new Nodes(transport)) {
      Member a = nodes.start();
      Member b = nodes.start();
      RdmaBuffer source = filled(a.rdma(), 1000, 1).buffer();
      var owned =
          RegionOptions.defaults()
              .withOwner(b.kit().spawn(Behaviors.empty()))
              .withLease(Duration.ofHours(1));
      use(a, b, source, owned, 2000, 4);
      Footprint level = Footprint.now();

      use(a, b, source, owned, 100_000, 200);

      assertThat(a.faults().links).hasValue(204);
      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(() -> Footprint.now().assertBackAt(level));
      System.out.println(
          transport + " before: " + level + "\n" + transport + " after:  " + Footprint.now());
    }
    await().untilAsserted(() -> Footprint.now().assertNativeBackAt(start));
  }

  private static void use(
      Member a, Member b, RdmaBuffer source, RegionOptions options, int cycles, int reconnections) {
    for (int i = 0; i < reconnections; i++) {
      get(a.rdma().disconnect(b.address()));
      for (int done = 0; done < cycles / reconnections; done += AT_ONCE) {
        Stream.generate(
                () ->
                    b.rdma()
                        .allocate(1000, options)
                        .thenCompose(
                            region ->
                                a.rdma()
                                    .put(source, region.buffer())
                                    .thenCompose(_ -> region.release())))
            .limit(AT_ONCE)
            .toList()
            .forEach(Results::get);
      }
    }
    a.faults().sent.clear();
    b.faults().sent.clear();
  }
}
