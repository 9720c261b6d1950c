package dev.remora.it;

import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Measures idle members of one cluster side by side: one of Pekko alone, and connected ones. */
@EnabledIfSystemProperty(
    named = "measure",
    matches = "true",
    disabledReason = "a measurement of two minutes; run it with -Dmeasure")
class IdleCostTest {
  private static final Duration SETTLING = Duration.ofSeconds(30);
  private static final Duration WINDOW = Duration.ofSeconds(60);

  @Test
  void connectedNodeUsesUnderOnePercentOfACoreMoreThanPekkoAlone()
      throws IOException, InterruptedException {
    var withoutRemora =
        new Jvm(
            List.of(),
            "-Dpekko.actor.typed.library-extensions.0=org.apache.pekko.actor.typed.receptionist.Receptionist$");
    try (Nodes nodes = new Nodes("auto")) {
      Member seed = nodes.start();
      Nodes.join(seed);
      try (var alone = new OwnerProcess(seed, "auto", withoutRemora);
          var shm = new OwnerProcess(seed, "shm", Jvm.PLAIN);
          var tcp = new OwnerProcess(seed, "tcp", Jvm.PLAIN)) {
        seed.awaitMembersUp(4);
        RdmaBuffer own = get(seed.rdma().allocate(8)).buffer();
        for (OwnerProcess connected : List.of(shm, tcp)) {
          RdmaBuffer far = connected.make(8, 1, true);
          get(seed.rdma().put(own, far));
          get(seed.rdma().put(far, own));
        }
        List<OwnerProcess> all = List.of(alone, shm, tcp);
        Thread.sleep(SETTLING);
        List<Duration> before = all.stream().map(OwnerProcess::cpuTime).toList();
        Thread.sleep(WINDOW);
        double[] percent =
            IntStream.range(0, 3)
                .mapToDouble(
                    i ->
                        100.0
                            * all.get(i).cpuTime().minus(before.get(i)).toNanos()
                            / WINDOW.toNanos())
                .toArray();

        System.out.printf(
            "%% of a core: Pekko alone %.2f, shm %.2f, tcp %.2f%n",
            percent[0], percent[1], percent[2]);
        assertThat(Math.max(percent[1], percent[2]) - percent[0]).isLessThan(1);
      }
    }
  }
}
