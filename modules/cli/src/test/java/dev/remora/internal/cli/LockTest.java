package dev.remora.internal.cli;

import static dev.remora.internal.cli.Values.assertSame;
import static dev.remora.internal.cli.Values.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.endpoint.Configuration;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.client.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Who gets into a node. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LockTest {
  @TempDir static Path folder;

  private static Path key;
  private static Path otherKey;
  private static Path file;
  private static TestNode node;

  @BeforeAll
  static void start() throws IOException {
    key = folder.resolve("cluster key");
    otherKey = folder.resolve("other.key");
    file = Files.write(folder.resolve("in"), random(5000));
    Run.of("keygen", key.toString()).assertSucceeded();
    Run.of("keygen", otherKey.toString()).assertSucceeded();
    node = TestNode.start(Map.of("remora.node.key", key.toString()));
    node.run("put", file, "value", "--key", key, "--transport=tcp").assertSucceeded();
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  @Test
  void aKeyIsItsOwnersAloneAndIsNeverOverwritten() throws IOException {
    byte[] before = Files.readAllBytes(key);

    Run.of("keygen", key.toString()).assertFailed(Main.FILE, "exists");

    assertThat(key).hasBinaryContent(before);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
        .isEqualTo("rw-------");
    assertThat(folder).isDirectoryNotContaining("glob:**/.remora-*");
  }

  @Test
  void aClientWithoutTheKeyReadsAndChangesNothingAndIsToldWhy() throws IOException {
    Path out = folder.resolve("out");

    node.run("get", "value", out).assertFailed(Main.LOCKED, "is locked; give its key with --key");
    node.run("rm", "value", "--open").assertFailed(Main.LOCKED, "is locked");
    node.run("put", key, "value", "--key", otherKey)
        .assertFailed(Main.LOCKED, "has another key than " + otherKey);

    assertThat(out).doesNotExist();
    node.run("get", "value", out, "--key", key).assertSucceeded();
    assertSame(Files.readAllBytes(out), random(5000));
  }

  @Test
  void theNodeItselfRefusesAClientThatTrustsItAndShowsAnotherKey() throws IOException {
    String engine = "pekko.remote.artery.ssl.config-ssl-engine.";
    Map<String, Object> flags =
        new HashMap<>(
            Map.of(
                "pekko.remote.artery.transport",
                "tls-tcp",
                "remora.node.silence-timeout",
                "3s",
                engine + "trust-store",
                key.toString()));
    Stream.of("key-store-password", "key-password", "trust-store-password")
        .forEach(it -> flags.put(engine + it, "remora-cluster-key"));
    flags.put(engine + "key-store", key.toString());
    Map<String, Object> stranger = new HashMap<>(flags);
    stranger.put(engine + "key-store", otherKey.toString());
    flags.remove("remora.node.silence-timeout");
    List<HostPort> seed = List.of(node.node().address());

    Client.connect(Configuration.of(flags, null), seed, null).close();
    assertThatThrownBy(() -> Client.connect(Configuration.of(stranger, null), seed, null))
        .hasMessageContaining("no node answers");
  }

  @Test
  void aNodeWithoutTheKeyDoesNotJoin() {
    assertThatThrownBy(() -> TestNode.start(Map.of(), node))
        .hasMessageContaining("has another key");
    assertThatThrownBy(() -> TestNode.start(Map.of("remora.node.open", true), node))
        .hasMessageContaining("is locked");
  }

  @Test
  void aNodeBeyondLoopbackNeedsAKeyAndSaysHowToMakeOne() {
    // It is refused before it listens, and the address is none of this machine's.
    Run run = Run.of("node", "--host", "192.0.2.1");

    run.assertFailed(Main.LOCKED, "remora keygen cluster.key");
    assertThat(run.err()).contains("remora node --key cluster.key", "--open");
  }

  @Test
  void aNodeOnLoopbackKeepsOutAUserWithoutItsKeyFile() {
    try (TestNode own = TestNode.start(Map.of())) {
      var otherUser =
          Configuration.of(
              Map.of("remora.node.loopback-key", folder.resolve("none").toString()), null);

      assertThatThrownBy(() -> Client.connect(otherUser, List.of(own.node().address()), null))
          .hasMessageContaining("is locked");
    }
  }

  @Test
  void anOpenNodeServesAnyoneWhoSaysThatTheyTrustIt() {
    try (TestNode open = TestNode.start(Map.of("remora.node.open", true))) {
      assertThat(open.run("status", "--open").assertSucceeded()).doesNotContain("Verbs");
      open.run("ls").assertFailed(Main.LOCKED, "give --open");
      open.run("ls", "--key", key).assertFailed(Main.LOCKED, "has no key");
    }
  }

  @Test
  void statusSaysThatVerbsIsLeftOut() {
    assertThat(node.run("status", "--key", key).assertSucceeded())
        .contains("Verbs is left out on all nodes", "--allow-unencrypted-verbs");
  }

  @Test
  void aKeyThatIsDamagedMissingOrPublicIsNamed() throws IOException {
    Path copy = Files.write(folder.resolve("copy"), Arrays.copyOf(Files.readAllBytes(key), 100));

    Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
    node.run("ls", "--key", copy).assertFailed(Main.FILE, "chmod 600");
    Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-------"));
    node.run("ls", "--key", copy).assertFailed(Main.FILE, "it is damaged");
    node.run("ls", "--key", folder.resolve("none")).assertFailed(Main.FILE, "no such file");
  }
}
