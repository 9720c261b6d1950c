package dev.remora.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The files in {@code conf/}. */
class ConfExamplesTest {
  /** In place of the environment. */
  private static final Map<String, String> VARIABLES =
      Map.of(
          "POD_IP", "192.0.2.7",
          "POD_NAMESPACE", "default",
          "REMORA_TLS_STORE", "remora.p12",
          "REMORA_TLS_PASSWORD", "password");

  static List<Path> examples() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("../../conf"))) {
      return files.filter(file -> file.toString().endsWith(".conf")).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void servesANodeAndItsClients(Path example) {
    var configuration = Configuration.of(VARIABLES, example);
    EndpointSettings settings = configuration.settings();
    Settings node =
        Settings.from(
            configuration.ofNode(
                new HostPort("192.0.2.7", settings.port()), Installation.withBootstrap()));
    Settings client = Settings.from(configuration.ofClient("192.0.2.8"));

    assertThat(settings.seeds().isEmpty()).isEqualTo(settings.bootstrap());
    assertThat(client.transports()).isEqualTo(node.transports());
    assertThat(client.tcp().port()).isZero();
  }

  @ParameterizedTest
  @MethodSource("examples")
  void hasOnlyKeysThatRemoraOrPekkoKnows(Path example) {
    Config known = ConfigFactory.defaultReference(Installation.withBootstrap());
    Config own =
        Configuration.of(Map.of(), example).file().resolveWith(ConfigFactory.parseMap(VARIABLES));

    assertThat(own.entrySet()).extracting(Map.Entry::getKey).isNotEmpty().allMatch(known::hasPath);
  }
}
