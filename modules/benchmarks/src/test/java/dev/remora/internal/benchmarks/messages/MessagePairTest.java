package dev.remora.internal.benchmarks.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.pair.Operation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class MessagePairTest {
  private static final Traffic LARGE = new Traffic(Operation.ONE_WAY, 300_000, 2);

  @Test
  void aPairRunsOverItsLanesAfterASuspensionAndReportsADeath() {
    try (var pair = MessagePair.start(Contestant.REMORA, LARGE, "auto")) {
      List<ProcessHandle> jvms = ProcessHandle.current().children().toList();
      assertThat(jvms).hasSize(2);
      assertThat(pair.transport()).isEqualTo("shm");

      pair.suspend();
      for (ProcessHandle jvm : jvms) {
        Path status = Path.of("/proc/" + jvm.pid() + "/status");
        await().untilAsserted(() -> assertThat(status).content().contains("T (stopped)"));
      }
      long cpuNanos = pair.cpuNanos();
      pair.resume();

      assertThat(pair.run(Duration.ZERO, _ -> {}).operations()).isEqualTo(2);
      assertThat(pair.cpuNanos()).isGreaterThan(cpuNanos);

      jvms.getFirst().destroyForcibly();
      assertThatThrownBy(() -> pair.run(Duration.ofMinutes(1), _ -> {}))
          .hasMessageContaining("a JVM exited");
    }
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  @Tag("slow")
  void aeronRunsOnThisJdk() {
    try (var pair = MessagePair.start(Contestant.ARTERY_AERON, LARGE, "auto")) {
      assertThat(pair.run(Duration.ZERO, _ -> {}).operations()).isEqualTo(2);
    }
  }
}
