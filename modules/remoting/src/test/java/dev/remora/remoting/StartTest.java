package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.testkit.javadsl.TestKit;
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
  void arterysTestModeGetsOneLineAndArtery() {
    TestNode plain = nodes.start("shm", "pekko.remote.artery.advanced.test-mode = on");
    assertThat(log.with("stay on Artery")).singleElement().asString().contains("test mode");
    plain.deliver(List.of("hello"), nodes.start("shm", ""));
    assertThat(plain.channels().made()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"fork-join-executor", "thread-pool-executor"})
  void aBlockedDefaultDispatcherDoesNotStopTheLanes(String executor) {
    int threads = 2;
    TestNode blocked =
        nodes.start(
            "shm",
            """
            pekko.actor.default-dispatcher {
              executor = %s
              fork-join-executor.parallelism-max = %d
              fork-join-executor.parallelism-min = %<d
              thread-pool-executor.fixed-pool-size = %<d
            }\
            """
                .formatted(executor, threads));
    TestNode other = nodes.start("shm", "");
    other.openLane(blocked);
    TestKit probe = blocked.probe();
    var reached = new CountDownLatch(threads);
    var released = new Semaphore(0);
    try {
      for (int i = 0; i < threads; i++) {
        blocked
            .system()
            .dispatcher()
            .execute(
                () -> {
                  reached.countDown();
                  released.acquireUninterruptibly();
                });
      }
      eventually().until(() -> reached.getCount() == 0);
      long before = other.sent("shm");
      other.send(List.of("hello"), probe.getRef());
      probe.expectMsg("hello");
      assertThat(other.sent("shm")).isEqualTo(before + 1);
    } finally {
      released.release(threads);
    }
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
