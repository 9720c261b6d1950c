package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.Figures;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.Suite;
import dev.remora.internal.benchmarks.pair.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BenchTest {
  @Test
  @Tag("long")
  void showsEachOperationBesideItsBaselines() {
    Run run =
        Run.of(
            "bench",
            "--op=put,rows,first-put,stream,reply",
            "--size=5000",
            "--window=1",
            "--rounds=1",
            "--round-millis=5");

    assertThat(run.assertMeasured(5))
        .containsPattern(
            "shm put 5000 B, 1 in flight.*\\n"
                + " +Remora .*B/s .*/s +0% .*s .*s\\n"
                + " +MemorySegment.copy .*B/s .* \\d+\\.\\d\\d\\n")
        .containsPattern(" +Artery .*B/s")
        .containsPattern(" +row copies .*B/s")
        .containsPattern(" +first copy .*B/s")
        .containsPattern("shm stream 5000 B.*\\n +Remora .*B/s.*\\n +StreamRefs .*B/s")
        .containsPattern("shm reply 5000 B.*\\n +Remora .*B/s.*\\n +Artery .*B/s");
  }

  @Test
  @Tag("slow")
  void jsonHasEveryRoundOfEveryCase() throws IOException {
    Run run =
        Run.of(
            "bench",
            "--json",
            "--op=put,GET",
            "--size=9,8KiB",
            "--regions=10",
            "--dispatcher=default",
            "--rounds=3",
            "--round-millis=5");

    JsonNode results = new ObjectMapper().readTree(run.assertMeasured(4)).get("results");
    assertThat(results)
        .extracting(
            row ->
                row.get("op").asText()
                    + " "
                    + row.get("sizeBytes")
                    + " "
                    + row.at("/baselines/0/name").asText())
        .containsExactly(
            "put 9 bare actor",
            "put 8192 MemorySegment.copy",
            "get 9 bare actor",
            "get 8192 MemorySegment.copy");
    assertThat(results.at("/0/baselines/0/heapBytesPerOperation").asDouble()).isPositive();
    for (JsonNode row : results) {
      assertThat(row.at("/remora/roundsOperationsPerSecond")).hasSize(3);
      assertThat(row.at("/baselines/0/roundsOperationsPerSecond")).hasSize(3);
      assertThat(row.at("/remora/p50Nanos").asLong())
          .isBetween(1L, row.at("/remora/p99Nanos").asLong());
      double ours = row.at("/remora/medianOperationsPerSecond").asDouble();
      double theirs = row.at("/baselines/0/medianOperationsPerSecond").asDouble();
      assertThat(row.at("/baselines/0/ratio").asDouble())
          .isCloseTo(ours / theirs, withinPercentage(1));
    }
  }

  @Test
  @Tag("long")
  void theMetersNameTheTransportOfActorMessages() {
    Run run =
        Run.of(
            "bench",
            "--op=busy",
            "--transport=tcp",
            "--no-baselines",
            "--rounds=1",
            "--round-millis=1");

    assertThat(run.assertMeasured(1))
        .containsPattern(
            "tcp message busy 100 B, \\d+ in flight from each of 64 actors.*\\n +Remora .*B/s");
  }

  @Test
  @Tag("long")
  void eachMessageCaseStandsBesideArtery() throws IOException {
    Run run = Run.of("bench", "--json", "--op=message", "--rounds=2", "--round-millis=1");

    JsonNode results = new ObjectMapper().readTree(run.assertMeasured(5)).get("results");
    assertThat(results)
        .extracting(
            row ->
                row.get("op").asText()
                    + " "
                    + row.get("sizeBytes")
                    + " "
                    + row.get("baselines").findValuesAsText("name"))
        .containsExactly(
            "round-trip 100 [Artery TCP, Artery Aeron]",
            "one-way 100 [Artery TCP, Artery Aeron]",
            "one-way 5000000 [Artery TCP, Artery Aeron]",
            "busy 100 [Artery TCP, Artery Aeron]",
            "idle 100 [Artery TCP]");
    assertThat(results.at("/0/baselines/1/p50Nanos").asLong()).isPositive();
    assertThat(results.at("/4/remora/roundsCores")).hasSize(2);
  }

  @Test
  void anIdleCaseIsShownAsCpuTime() throws IOException {
    var plan = new Plan("shm", Suite::of, 1, Duration.ofSeconds(1), true);
    var artery = new Measurement.Compared("Artery TCP", "", resting(50), OptionalDouble.empty());
    var results =
        List.of(
            new Measurement(
                "shm",
                Suite.messages(Operation.IDLE, 100),
                resting(40),
                0,
                List.of(artery),
                List.of(),
                Optional.empty()));

    assertThat(BenchTable.render(plan, results))
        .containsPattern("Remora +- +2.50% CPU.*\\n +Artery TCP +- +2.00% CPU .* 0.80\\n");
    JsonNode json = new ObjectMapper().readTree(BenchJson.render(plan, results));
    assertThat(json.at("/results/0/remora/medianCores").asDouble()).isEqualTo(0.025);
  }

  private static Figures resting(double secondsForEachCpuSecond) {
    return new Figures(
        new Rates(List.of(secondsForEachCpuSecond)), OptionalLong.empty(), OptionalLong.empty());
  }

  @Test
  @Tag("long")
  void onlyChoosesFromTheSuite() {
    Run run = Run.of("bench", "--only=get.*128.*futures", "--rounds=1", "--round-millis=5");

    assertThat(run.assertMeasured(1)).contains("shm get 8 B, 128 in flight, as futures");
  }

  @Test
  @Tag("long")
  void twoThreadsStandBesideACopyByTwo() {
    Run run = Run.of("bench", "--threads=2", "--size=8193", "--rounds=1", "--round-millis=5");

    assertThat(run.assertMeasured(1))
        .containsPattern("threads = 2.*\\n +Remora .*\\n +copy by 2 threads .*B/s");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--futures --op=rows",
        "--futures --batch=2",
        "--only=put --size=8",
        "--threads=2 --op=message",
        "--size=15 --op=one-way",
        "--threads=2 --seed=127.0.0.1"
      })
  void flagsThatDoNotGoTogetherAreNamed(String flags) {
    Run.of(("bench " + flags).split(" ", -1)).assertFailed(Main.USAGE, flags.split("[= ]", -1)[0]);
  }

  @Test
  void aMissingBaselineIsExplained() {
    var plan = new Plan("verbs", Suite::of, 1, Duration.ofSeconds(1), true);
    var figures = new Figures(new Rates(List.of(1.0)), OptionalLong.empty(), OptionalLong.empty());
    var results =
        List.of(
            new Measurement(
                "verbs",
                Case.of(Operation.PUT, 8, 1),
                figures,
                0,
                List.of(),
                List.of("no perftest"),
                Optional.empty()));

    assertThat(BenchTable.render(plan, results)).contains("no baseline: no perftest");
    assertThat(BenchJson.render(plan, results)).contains("no perftest").doesNotContain("\"ratio");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--size=0",
        "--size=big",
        "--window=0",
        "--rounds=-1",
        "--op=swap",
        "--batch=0",
        "--regions=-1",
        "--dispatcher=mine",
        "--dispatcher=futures",
        "--threads=-1",
        "--idle-peers=1001",
        "--only=("
      })
  void aBadFlagIsNamed(String flag) {
    Run.of("bench", flag).assertFailed(Main.USAGE, flag.substring(0, flag.indexOf('=')));
  }

  @Test
  void aSizeBeyondTheMachinesMemoryIsRefused() {
    Run.of("bench", "--size=1000TiB").assertFailed(Main.FAILED, "do not fit");
  }
}
