package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.runtime.Settings;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static Settings read(String text) {
    return Settings.from(ConfigFactory.load(ConfigFactory.parseString(text)));
  }

  @Test
  void readsFileAsPeopleSaveIt() {
    Settings settings =
        read("\uFEFFremora {\r\n transport = \" SHM \"\r\n threads = Auto \r\n}\r\n");
    assertThat(settings).isEqualTo(read("remora.transport = shm"));
    assertThat(settings.transports()).containsExactly("shm");
  }

  @ParameterizedTest
  @CsvSource({
    "transport,pigeon,one of auto",
    "threads,0,from 1 to",
    "spin,-1s,a duration",
    "limits.backlog,1.5,a whole number",
    "verbs.mtu,1500,4096",
    "verbs.retry-count,8,from 0 to 7",
    "verbs.max-chunk,2GiB,a size",
    "connect-timeout,soon,duration"
  })
  void badValueIsNamedWithWhatIsAllowed(String key, String value, String allowed) {
    assertThatThrownBy(() -> read("remora." + key + " = " + value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("remora." + key, value, allowed);
  }

  @Test
  void badValueStopsTheSystemFromStarting() {
    Config config = ConfigFactory.load(ConfigFactory.parseString("remora.transport = pigeon"));
    assertThatThrownBy(() -> ActorSystem.create(Behaviors.empty(), "bad", config))
        .hasStackTraceContaining("pigeon");
  }
}
