package dev.remora.internal.benchmarks.pair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class NodePairTest {
  @AfterEach
  void noProcessIsLeft() {
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  void aJvmThatDoesNotBootIsReportedWithItsOwnWords() {
    assertThatThrownBy(() -> NodePair.start("shm", Placement.LOOPBACK, List.of("-XX:+NoSuchFlag")))
        .isInstanceOf(RunFailure.class)
        .hasMessageContainingAll("the second JVM did not start", "NoSuchFlag");
  }

  @Test
  void aNodeThatDoesNotStartIsReportedWithItsReason() {
    assertThatThrownBy(
            () -> NodePair.start("shm", Placement.LOOPBACK, List.of("-Dremora.threads=0")))
        .isInstanceOf(RunFailure.class)
        .hasMessageContainingAll("the second JVM did not start", "remora.threads");
  }

  @Test
  void aWaitEndsWhenTheSecondJvmDies() {
    try (NodePair nodes = NodePair.start("shm")) {
      ProcessHandle.of(nodes.secondPid().orElseThrow()).orElseThrow().destroyForcibly();

      assertThatThrownBy(() -> nodes.await(new CompletableFuture<Void>()))
          .hasMessage("the second JVM exited with status 137");
    }
  }

  @Test
  @Tag("long")
  void theSecondJvmExitsWhenItsParentIsKilled() throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Parent.class.getName()));
    Process parent =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    try (BufferedReader output = parent.inputReader()) {
      ProcessHandle second = ProcessHandle.of(Long.parseLong(output.readLine())).orElseThrow();
      parent.destroyForcibly();

      // An orphan may stay a zombie, which is alive but has no command.
      await().atMost(Duration.ofSeconds(60)).until(() -> second.info().command().isEmpty());
    } finally {
      parent.destroyForcibly().waitFor();
    }
  }

  /** Starts a pair, prints the second JVM's pid, and runs until its input ends. */
  static final class Parent {
    static void main() throws Exception {
      try (NodePair nodes = NodePair.start("shm")) {
        System.out.println(nodes.secondPid().orElseThrow());
        System.in.readAllBytes();
      }
    }
  }
}
