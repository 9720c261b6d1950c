package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.config.Settings;
import dev.remora.internal.verbs.VerbsSettings;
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
    "verbs.gid-type,roce,roce-v2",
    "verbs.gid-scope,world,link-local",
    "verbs.gid-subnet,10.0.0.0/33,a subnet",
    "verbs.gid-subnet,10.1/16,a subnet",
    "verbs.gid-subnet,fabric.example/8,a subnet",
    "verbs.device,\"gpu:first\",numa:N",
    "verbs.other-devices,[\"numa:-1\"],numa:N",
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

  @Test
  void otherDevicesAreAListOrTextWithCommasOrAll() {
    assertThat(read("").verbs().otherDevices()).isEqualTo(VerbsSettings.AUTO_DEVICES);
    assertThat(read("remora.verbs.other-devices = []").verbs().otherDevices()).isEmpty();
    assertThat(read("remora.verbs.other-devices = [mlx5_1, \" gpu:1\"]").verbs().otherDevices())
        .isEqualTo(read("remora.verbs.other-devices = \"mlx5_1, gpu:1,\"").verbs().otherDevices())
        .containsExactly("mlx5_1", "gpu:1");
    assertThat(read("remora.verbs.other-devices = All").verbs().otherDevices())
        .isEqualTo(VerbsSettings.ALL_DEVICES);
    assertThatThrownBy(() -> read("remora.verbs.other-devices = [all, mlx5_1]"))
        .hasMessageContaining("either all or");
  }

  @Test
  void gidIsSetByIndexOrByItsPropertiesButNotBoth() {
    String properties = "remora.verbs { gid-type = RoCE-v2, gid-subnet = 10.1.0.0/16 }\n";
    assertThat(read(properties).verbs().gidFilter())
        .hasToString("gid-type = roce-v2 and gid-subnet = 10.1.0.0/16");
    assertThatThrownBy(() -> read(properties + "remora.verbs.gid-index = 3"))
        .hasMessageContainingAll("remora.verbs.gid-index", "auto beside gid-type");
  }
}
