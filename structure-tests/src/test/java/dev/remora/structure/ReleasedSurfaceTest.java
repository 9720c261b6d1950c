package dev.remora.structure;

import static dev.remora.structure.Codebase.CLASSES;
import static dev.remora.structure.Codebase.PUBLIC_API;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.remora.internal.metrics.Metric;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares all that users can name with the lists in {@code src/test/resources/released}. */
class ReleasedSurfaceTest {
  @Test
  void thePublicSignaturesAreTheListedOnes() throws IOException {
    assertListed(
        "api.txt",
        CLASSES.that(PUBLIC_API).stream()
            .flatMap(type -> signaturesOf(type.reflect()))
            .map(line -> line.replaceAll("\\b(java(\\.[a-z]+)+|dev\\.remora)\\.", "")));
  }

  @Test
  void theSettingsAreTheListedOnes() throws IOException {
    assertListed(
        "settings.txt",
        Stream.of("actors", "streams", "remoting", "endpoint")
            .flatMap(ReleasedSurfaceTest::keysOf));
  }

  @Test
  void theMetersAreTheListedOnes() throws IOException {
    assertListed("meters.txt", Stream.of(Metric.values()).map(Metric::toString));
  }

  private static Stream<String> signaturesOf(Class<?> type) {
    String supertypes =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()),
                Stream.of(type.getGenericInterfaces()))
            .filter(it -> !it.equals(Object.class))
            .map(it -> " : " + it.getTypeName())
            .collect(Collectors.joining());
    Stream<String> members =
        Stream.<Member[]>of(
                type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
            .flatMap(Stream::of)
            .filter(
                it ->
                    !it.isSynthetic()
                        && (it.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
            .map(
                it ->
                    it instanceof Field field
                        ? field.toGenericString()
                        : ((Executable) it).toGenericString());
    return Stream.concat(Stream.of(type.toGenericString() + supertypes), members)
        .map(line -> type.getName() + ": " + line.replace(" " + type.getName() + ".", " "));
  }

  private static Stream<String> keysOf(String module) {
    Path file = Path.of("../modules", module, "src/main/resources/reference.conf");
    return ConfigFactory.parseFile(file.toFile())
        .withOnlyPath("remora")
        .resolveWith(ConfigFactory.systemProperties())
        .entrySet()
        .stream()
        .map(Map.Entry::getKey);
  }

  /** Leaves what it found under {@code target}, to be copied when an addition is meant. */
  private static void assertListed(String name, Stream<String> lines) throws IOException {
    List<String> found = lines.sorted().toList();
    Path copy = Files.write(Path.of("target", name), found);
    List<String> listed = Files.readAllLines(Path.of("src/test/resources/released", name));

    assertThat(listed.stream().filter(it -> !found.contains(it)))
        .as("what users may rely on, and is gone or has changed")
        .isEmpty();
    assertThat(found.stream().filter(it -> !listed.contains(it)))
        .as(
            "what is new, and must then be kept for ever; if that is meant, take the list from %s",
            copy)
        .isEmpty();
  }
}
