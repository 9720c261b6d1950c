package dev.remora.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {
  private static List<String> complaints(String text) {
    return Spelling.complaints(
        ConfigFactory.load(ConfigFactory.parseString(text)), SpellingTest.class.getClassLoader());
  }

  @ParameterizedTest
  @CsvSource({
    "remora.transprot,remora.transport",
    "remora.Transport,remora.transport",
    "Remora.spin,remora.spin",
    "remora.limit.backlog,remora.limits.backlog",
    "remora.backlog,remora.limits.backlog",
    "remora.verbs.gidIndex,remora.verbs.gid-index",
    "remora.pool.max_idle,remora.pool.max-idle",
    "remora.dispatcher.thruput,remora.dispatcher.throughput"
  })
  void misspeltKeyIsNamedWithTheNearest(String key, String nearest) {
    assertThat(complaints(key + " = 1"))
        .singleElement()
        .asString()
        .startsWith(key + " is not")
        .endsWith("Did you mean " + nearest + "?");
  }

  @ParameterizedTest
  @CsvSource({"pekko.remora.spin", "pekko.remote.remora.spin", "akka.Remora.spin"})
  void sectionInsidePekkosIsNamedWithItsRightPlace(String key) {
    assertThat(complaints(key + " = 1ms"))
        .singleElement()
        .asString()
        .startsWith(key + " is not")
        .endsWith("Did you mean remora.spin?");
  }

  @Test
  void fileWhoseCommentSwallowsItsCarriageReturnLinesIsNamed(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("application.conf");
    Files.writeString(file, "# Our settings\rremora.transport = tcp\r");
    try (var loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      assertThat(Spelling.complaints(ConfigFactory.load(loader), loader))
          .singleElement()
          .asString()
          .contains(file.toString(), "CR", "LF");
    }
    Path other = Files.writeString(folder.resolve("other.conf"), "a = 1 # why\rremora.spin = 1ms");
    Config parsed = ConfigFactory.load(ConfigFactory.parseFile(other.toFile()));
    assertThat(Spelling.complaints(parsed, getClass().getClassLoader()))
        .singleElement()
        .asString()
        .contains(other.toString());
  }

  @Test
  void settingsAndPekkosOwnKeysForDispatchersPass() {
    assertThat(
            complaints(
                "\uFEFF"
                    + String.join(
                        "\r\n",
                        "remora.spin = 1ms",
                        "remora.control-dispatcher.shutdown-timeout = 1s",
                        "remoraX.y = 1")))
        .isEmpty();
  }

  @Test
  void oddKeyStaysOneShortLine() {
    assertThat(complaints("remora.\"a\\nb{}" + "c".repeat(100_000) + "\" = 1"))
        .singleElement()
        .asString()
        .doesNotContain("\n")
        .hasSizeLessThan(400);
  }

  @Test
  void everySettingHasItsExplanationAboveIt() {
    Config reference =
        ConfigFactory.parseResources("reference.conf")
            .withOnlyPath("remora")
            .withoutPath("remora.dispatcher")
            .withoutPath("remora.control-dispatcher");

    assertThat(reference.entrySet())
        .hasSizeGreaterThan(40)
        .allSatisfy(
            it -> assertThat(it.getValue().origin().comments()).as(it.getKey()).isNotEmpty());
  }
}
