package dev.remora.remoting;

import dev.remora.internal.transport.TestKeys;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The application, under settings of Artery that change what the module has to do. */
class ArterySettingsTest {
  @Nested
  @Tag("slow")
  class Tls extends ApplicationContract {
    Tls() {
      super("tcp");
    }

    @Override
    String settings(Path folder) throws IOException {
      return """
      pekko.remote.artery.transport = tls-tcp
      pekko.remote.artery.ssl.config-ssl-engine {
        key-store = "%1$s", key-store-password = %2$s, key-password = %2$s
        trust-store = "%1$s", trust-store-password = %2$s
      }
      """
          .formatted(TestKeys.create(folder).store(), TestKeys.PASSWORD);
    }
  }

  @Nested
  @Tag("long")
  class LargeMessageDestinations extends ApplicationContract {
    LargeMessageDestinations() {
      super("shm");
    }

    /** Several lanes and the large stream each have to answer before a lane opens. */
    @Override
    String settings(Path folder) {
      return """
      pekko.remote.artery {
        large-message-destinations = ["/system/desk/*", "/temp/*"]
        advanced { inbound-lanes = 3, outbound-lanes = 2 }
      }
      """;
    }
  }
}
