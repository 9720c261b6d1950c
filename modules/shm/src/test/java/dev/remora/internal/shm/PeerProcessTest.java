package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.shm.control.PeerProcess;
import dev.remora.internal.transport.Prerequisite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PeerProcessTest {
  @BeforeEach
  void requireProcfs() {
    Prerequisite.require(Files.exists(Path.of("/proc/self/stat")), "there is no procfs");
  }

  @Test
  void pidWithAnotherStartTimeIsAnotherProcess() throws IOException {
    int pid = (int) ProcessHandle.current().pid();
    long start = PeerProcess.Stat.of(pid).startTicks();
    assertThat(new PeerProcess(pid, start).hasExited()).isFalse();
    assertThat(new PeerProcess(pid, start - 1).hasExited()).isTrue();
  }

  @Test
  void zombieHasExited() throws IOException {
    // Once the shell has become cat, nobody reaps its child.
    Process parent = new ProcessBuilder("sh", "-c", "sleep 60 & echo $!; exec cat").start();
    try {
      int pid = Integer.parseInt(parent.inputReader().readLine());
      parent.outputWriter().append("echo\n").flush();
      assertThat(parent.inputReader().readLine()).isEqualTo("echo");
      var process = new PeerProcess(pid, PeerProcess.Stat.of(pid).startTicks());
      assertThat(process.hasExited()).isFalse();

      Kernel.signal(pid, Kernel.SIGKILL);

      await().until(process::hasExited);
      assertThat(PeerProcess.Stat.of(pid).state()).isEqualTo('Z');
    } finally {
      parent.destroyForcibly();
    }
  }

  @Test
  void zombieWithRunningThreadsHasNotEnded() throws IOException {
    var stat =
        PeerProcess.Stat.parse(
            "9 (a) R (b) Z 1 9 9 0 -1 4 100 0 0 0 0 0 0 0 20 0 3 0 1134 31 358\n");
    assertThat(stat).isEqualTo(new PeerProcess.Stat('Z', 3, 1134));
    assertThat(stat.allThreadsEnded()).isFalse();
  }
}
