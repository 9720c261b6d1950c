package dev.remora.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "remora.node { host = node-1, port = 9, seeds = [\"a:1\", b], capacity = 2GiB }",
        "\uFEFFremora.node {\r\n"
            + "\thost = Node-1 , port = \" 9\", seeds = \"a:1, b,\", capacity = 2 GiB }"
      })
  void aFileIsReadAsPeopleSaveIt(String text) throws IOException {
    EndpointSettings settings = settings(text.getBytes(UTF_8));

    assertThat(settings.address()).isEqualTo(new HostPort("node-1", 9));
    assertThat(settings.seeds()).containsExactly(new HostPort("a", 1), new HostPort("b", 17355));
    assertThat(settings.capacityBytes()).isEqualTo(2L << 30);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "remora.node.port = 70000 | a port is a number from 0 to 65535",
        "remora.node.seeds = [\"a b\"] | is not HOST:PORT",
        "remora.node.capacity = lots | remora.node.capacity",
        "remora.node.down-after = 0s | at least 1s",
        "remora.node.bootstrap = on | it needs remora.node.host",
        "pekko.cluster.seed-nodes = [] | set remora.node.seeds in its place"
      })
  void aBadSettingIsNamedWithItsPlace(String line, String words) {
    assertThatThrownBy(() -> settings(("\n" + line).getBytes(UTF_8)))
        .hasMessageContainingAll("node.conf: 2", words);
  }

  @Test
  void aNodeMayPinAllOfItsCapacityUnlessTheUserSaysOtherwise() {
    long capacity = EndpointSettings.machineMemoryBytes() / 10 * 9;

    assertThat(pinnedBytes(Map.of("remora.node.capacity", capacity))).isGreaterThan(capacity);
    assertThat(pinnedBytes(Map.of("remora.limits.pinned-bytes", "1MiB"))).isEqualTo(1 << 20);
  }

  private long pinnedBytes(Map<String, ?> flags) {
    return Configuration.of(flags, null)
        .ofNode(new HostPort("127.0.0.1", 0), getClass().getClassLoader())
        .getBytes("remora.limits.pinned-bytes");
  }

  @Test
  void aFileInUtf16IsToldSo() {
    assertThatThrownBy(() -> settings("remora.node.port = 9".getBytes(StandardCharsets.UTF_16)))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void aFileWhoseLinesEndInCarriageReturnsIsToldSo() {
    assertThatThrownBy(() -> settings("# The port\rremora.node.port = 9\r".getBytes(UTF_8)))
        .hasMessageContaining("save it with LF or CRLF");
  }

  @Test
  void flagsComeBeforeTheFileAndLoopbackIsTheDefault() throws IOException {
    Path file = Files.writeString(folder.resolve("node.conf"), "remora.node.port = 9");

    EndpointSettings settings = Configuration.of(Map.of("remora.node.port", 10), file).settings();

    assertThat(settings.address()).isEqualTo(new HostPort("127.0.0.1", 10));
    assertThat(settings.httpHost()).isEqualTo("127.0.0.1");
  }

  private EndpointSettings settings(byte[] text) throws IOException {
    return Configuration.of(Map.of(), Files.write(folder.resolve("node.conf"), text)).settings();
  }
}
