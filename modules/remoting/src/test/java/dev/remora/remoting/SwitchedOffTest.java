package dev.remora.remoting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SwitchedOffTest {
  private static ActorTestKit start(String enabled) {
    return ActorTestKit.create(
        "switched" + enabled.strip(),
        ConfigFactory.load(
            ConfigFactory.parseString(
                """
                remora.enabled = "%s"
                pekko.actor.provider = cluster
                pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
                """
                    .formatted(enabled))));
  }

  /** The sockets that this process listens on: TCP's, and shared memory's. */
  private static Set<String> listening() throws IOException {
    Set<String> inodes = new HashSet<>();
    for (String table : List.of("tcp", "tcp6", "unix")) {
      Path file = Path.of("/proc/self/net", table);
      for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
        String[] row = line.strip().split(" +", -1);
        if (row[3].equals("0A") || row[3].equals("00010000")) {
          inodes.add("socket:[" + row[table.equals("unix") ? 6 : 9] + "]");
        }
      }
    }
    Set<String> own = new HashSet<>();
    try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        try {
          own.add(Files.readSymbolicLink(descriptor).toString());
        } catch (java.nio.file.NoSuchFileException _) {
          // It has just been closed.
        }
      }
    }
    own.retainAll(inodes);
    return own;
  }

  @Test
  void aNodeStartsNoThreadOpensNoPortAndStillTalksToOneWithRemora() throws IOException {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    Set<String> sockets = listening();
    ActorTestKit off = start(" Off");
    ActorTestKit on = null;
    try {
      assertThat(listening()).filteredOn(it -> !sockets.contains(it)).as("Artery's").hasSize(1);
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(it -> !threads.contains(it))
          .isNotEmpty()
          .noneMatch(it -> it.getName().contains("remora"));
      assertThatThrownBy(() -> Rdma.get(off.system())).hasMessageContaining("remora.enabled = on");

      on = start("on");
      assertThat(listening()).filteredOn(it -> !sockets.contains(it)).hasSizeGreaterThan(2);
      RdmaBuffer handle = Results.get(Rdma.get(on.system()).allocate(8)).buffer();
      assertArrives(handle, on, off);
      assertArrives(handle, off, on);
    } finally {
      Stream.of(off, on).filter(Objects::nonNull).forEach(ActorTestKit::shutdownTestKit);
    }
  }

  private static void assertArrives(RdmaBuffer handle, ActorTestKit from, ActorTestKit to) {
    TestProbe<RdmaBuffer> probe = to.createTestProbe();
    ActorRefResolver.get(from.system())
        .resolveActorRef(ActorRefResolver.get(to.system()).toSerializationFormat(probe.ref()))
        .tell(handle);
    probe.expectMessage(Results.PATIENCE, handle);
  }
}
