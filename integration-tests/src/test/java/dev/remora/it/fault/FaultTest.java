package dev.remora.it.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Set {@code remora.fault.seed} to repeat a run's choices. */
@Tag("long")
class FaultTest {
  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void memoryMatchesTheModelThroughKillsFreezesAndCuts(String transport) throws Exception {
    Report report = run(transport, PlantedBug.NONE);

    assertThat(report.passed()).as("%n%s", report).isTrue();
  }

  @Test
  void findsALinkThatLosesAByteAndReportsSuccess() throws Exception {
    assertThat(run("shm", PlantedBug.LOSES_BYTES).violations())
        .singleElement(STRING)
        .startsWith("cell contents")
        .contains("COMPLETED");
  }

  @Test
  void findsALinkThatDeniesBytesItMoved() throws Exception {
    assertThat(run("tcp", PlantedBug.DENIES_BYTES).violations())
        .singleElement(STRING)
        .startsWith("cell contents")
        .contains("NOT_APPLIED");
  }

  private static Report run(String transport, PlantedBug bug) throws Exception {
    long seed = Long.getLong("remora.fault.seed", new SplittableRandom().nextLong(Long.MAX_VALUE));
    Path logs = Path.of("target", "fault-test", transport + "-" + seed);
    return FaultRun.run(new Plan(transport, Duration.ofSeconds(30), seed, bug, logs));
  }
}
