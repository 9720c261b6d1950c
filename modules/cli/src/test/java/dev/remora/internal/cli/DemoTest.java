package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.remora.internal.benchmarks.pair.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class DemoTest {
  @TempDir Path folder;

  @Test
  @Tag("long")
  void sendsGeneratedDataByDefault() {
    assertThat(Run.of("demo").assertSucceeded())
        .contains("256 MiB from generated data")
        .containsPattern("transport +shm")
        .containsPattern("put +[\\d.]+ [kMG]B/s")
        .containsPattern("get +[\\d.]+ [kMG]B/s");
  }

  @Test
  void worksOverTcp() throws IOException {
    assertThat(Run.of("demo", fileOf(3_000_017).toString(), "--transport", "tcp").assertSucceeded())
        .containsPattern("transport +tcp");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3_000_017})
  @Tag("long")
  void printsTheFilesSha256(int size) throws Exception {
    Path file = fileOf(size);
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));

    assertThat(Run.of("demo", file.toString(), "--transport", " SHM ").assertSucceeded())
        .contains(HexFormat.of().formatHex(digest));
  }

  @ParameterizedTest
  @CsvSource({"PUT, what the other node has", "GET, what came back"})
  void oneLostByteIsAMismatch(Operation faulty, String blamed) throws IOException {
    DemoCommand.Transfers lossy = (regions, op) -> regions.part(op, 0, op == faulty ? 999 : 1000);

    Run.with(lossy, "demo", fileOf(1000).toString())
        .assertFailed(Main.MISMATCH, "mismatch: the SHA-256 of " + blamed);
  }

  @Test
  void aForcedTransportThatIsUnavailableSaysWhy() {
    assumeFalse(Files.exists(Path.of("/dev/infiniband")), "this machine has an RDMA device");

    Run run = Run.of("demo", "--transport", "verbs");

    run.assertFailed(Main.FAILED, "UNSUPPORTED");
    assertThat(run.err()).as("the transport and a reason").containsPattern("verbs\\W+\\w+");
  }

  @Test
  void whatCannotBeReadIsNamed() {
    String missing = folder.resolve("missing").toString();

    Run.of("demo", missing).assertFailed(Main.FILE, missing + ": no such file");
    Run.of("demo", folder.toString()).assertFailed(Main.FILE, "it is a directory");
  }

  @Test
  void anUnknownTransportIsAUsageError() {
    Run.of("demo", "--transport", "pigeon").assertFailed(Main.USAGE, "not one of auto, verbs, shm");
  }

  private Path fileOf(int size) throws IOException {
    byte[] bytes = new byte[size];
    new Random(1).nextBytes(bytes);
    return Files.write(folder.resolve("some data"), bytes);
  }
}
