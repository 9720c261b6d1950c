package dev.remora.remoting;

import static org.assertj.core.api.Assertions.assertThat;

import example.shop.Shop;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The application of {@link ApplicationContract} is one that nobody has changed for Remora. */
class ShopTest {
  @Test
  void theApplicationsClassesAndSettingsNeverMentionRemora()
      throws IOException, URISyntaxException {
    Path folder = Path.of(Shop.class.getResource("Shop.class").toURI()).getParent();
    Path settings = Path.of(Shop.class.getResource("/shop.conf").toURI());
    try (Stream<Path> classes = Files.list(folder)) {
      assertThat(Stream.concat(classes, Stream.of(settings)))
          .contains(folder.resolve("Catalog.class"))
          .allSatisfy(
              file ->
                  assertThat(file)
                      .content(StandardCharsets.ISO_8859_1)
                      .doesNotContainIgnoringCase("remora"));
    }
  }
}
