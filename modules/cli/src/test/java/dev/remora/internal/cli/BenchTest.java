package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.remora.internal.benchmarks.Measurement;
import dev.remora.internal.benchmarks.Plan;
import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.pair.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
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
  void showsAMebibytePutBesideTheCopyByDefault() {
    assertThat(Run.of("bench", "--rounds=1", "--round-millis=5").assertSucceeded())
        .containsPattern("shm +put +1 MiB .*B/s .* MemorySegment.copy .*B/s .* \\d+\\.\\d\\d\\n");
  }

  @Test
  void jsonHasEveryRoundOfEveryCase() throws IOException {
    Run run =
        Run.of(
            "bench", "--json", "--op=put,GET", "--size=9,4KiB", "--rounds=3", "--round-millis=5");
    JsonNode results = new ObjectMapper().readTree(run.assertSucceeded()).get("results");

    assertThat(results)
        .extracting(row -> row.get("op").asText() + " " + row.get("sizeBytes"))
        .containsExactly("put 9", "get 9", "put 4096", "get 4096");
    for (JsonNode row : results) {
      assertThat(row.at("/remora/roundsBytesPerSecond")).hasSize(3);
      assertThat(row.at("/baseline/roundsBytesPerSecond")).hasSize(3);
      double ours = row.at("/remora/medianBytesPerSecond").asDouble();
      double theirs = row.at("/baseline/medianBytesPerSecond").asDouble();
      assertThat(row.get("ratio").asDouble()).isCloseTo(ours / theirs, withinPercentage(1));
    }
  }

  @Test
  void aMissingBaselineIsExplained() {
    var plan = new Plan("verbs", List.of(), List.of(), 1, 1, Duration.ofSeconds(1));
    var why = new Measurement.NoBaseline("no perftest");
    var results = List.of(new Measurement("verbs", Operation.PUT, 8, new Rates(List.of(1.0)), why));

    assertThat(BenchTable.render(plan, results)).contains("no baseline: no perftest");
    assertThat(BenchJson.render(plan, results)).contains("no perftest").doesNotContain("ratio");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--size=0", "--size=big", "--window=0", "--rounds=-1", "--op=swap"})
  void aBadFlagIsNamed(String flag) {
    Run.of("bench", flag).assertFailed(Main.USAGE, flag.substring(0, flag.indexOf('=')));
  }

  @Test
  void aSizeBeyondTheMachinesMemoryIsRefused() {
    Run.of("bench", "--size=1000TiB").assertFailed(Main.FAILED, "do not fit");
  }
}
