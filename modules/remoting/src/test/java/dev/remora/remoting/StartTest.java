package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import java.util.List;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the module does at start with settings that it cannot use. */
class StartTest {
  @AutoClose private final Nodes nodes = new Nodes();
  @AutoClose private final LogLines log = new LogLines();

  @Test
  void aReplacedListOfInstrumentsGetsAWarningAndArtery() {
    TestNode plain = nodes.start("shm", "pekko.remote.artery.advanced.instruments = []");
    assertThat(log.with("instruments has been replaced"))
        .singleElement()
        .asString()
        .contains("WARN", "+=");

    TestNode other = nodes.start("shm", "");
    other.deliver(List.of("there"), plain);
    plain.deliver(List.of("back"), other);
    eventually().until(() -> other.peers(TestNode.ARTERY) == 1);
    assertThat(plain.channels().made()).isZero();
  }

  @Test
  @Tag("long")
  void classicRemotingGetsAWarningAndStillWorks() {
    String classic =
        """
        pekko.remote.artery.enabled = off
        pekko.remote.classic.netty.tcp { hostname = "127.0.0.1", port = 0 }
        """;
    TestNode a = nodes.start("shm", classic);
    assertThat(log.with("does nothing under classic remoting"))
        .singleElement()
        .asString()
        .contains("WARN", "pekko.remote.artery.enabled");
    a.deliver(List.of("hello"), nodes.start("shm", classic));
    assertThat(a.channels().made()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "max-message-size, 2GiB",
    "max-queued-size, plenty",
    "stall-timeout, 10ms",
    "enabled, perhaps"
  })
  void aBadSettingStopsTheSystemAndIsNamed(String name, String value) {
    String setting = "remora.remoting." + name;
    assertThatThrownBy(() -> nodes.start("refused", "shm", setting + " = " + value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(setting);
    eventually().untilAsserted(() -> assertThat(threads("refused-")).isEmpty());
  }

  @Test
  void turnedOffTheModuleStartsNoActorThreadOrMeter() {
    TestNode on = nodes.start("on", "shm", "");
    TestNode off = nodes.start("off", "shm", "remora.remoting.enabled = off");
    on.openLane(nodes.start("shm", ""));
    on.deliver(List.of("there"), off);
    off.deliver(List.of("back"), on);

    assertThat(actors(on)).contains("remora-remoting");
    assertThat(threads("on-remora.remoting")).isNotEmpty();
    assertThat(actors(off))
        .doesNotContain("remora-remoting")
        .doesNotContainIgnoringCase("lane-poller");
    assertThat(threads("off-remora.remoting")).isEmpty();
    assertThat(off.meters().getMeters())
        .isNotEmpty()
        .noneMatch(it -> it.getId().getName().startsWith("remora.remoting"));
  }

  private static String actors(TestNode node) {
    return ((ExtendedActorSystem) node.system()).printTree();
  }

  private static List<String> threads(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith(prefix))
        .toList();
  }
}
