package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.typed.Subscribe;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster of three JVMs, with default settings. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class SeparateProcessesTest {
  private final Nodes nodes = new Nodes("auto");
  private Member a;
  private OwnerProcess b;
  private OwnerProcess c;

  @BeforeAll
  void formCluster() throws IOException {
    a = nodes.start();
    Nodes.join(a);
    b = new OwnerProcess(a, "auto", Jvm.PLAIN);
    c = new OwnerProcess(a, "auto", Jvm.PLAIN);
    a.awaitMembersUp(3);
  }

  @AfterAll
  void stop() {
    nodes.close();
    Stream.of(b, c).filter(Objects::nonNull).forEach(OwnerProcess::close);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneProcessOrdersCopyBetweenTwoOthers(boolean allocated) throws IOException {
    Path yama = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    Prerequisite.require(
        allocated || !Files.exists(yama) || Files.readString(yama).startsWith("0"),
        "Yama forbids process_vm_writev");
    RdmaBuffer source = b.make(3_000_001, 7, allocated);
    RdmaBuffer target = c.make(3_000_001, 0, allocated);
    assertThat(c.holds(target, 7)).isFalse();

    assertThat(get(a.rdma().run(RdmaOp.copy(source, target))).transport()).isEqualTo("shm");

    assertThat(c.holds(target, 7)).isTrue();
  }

  @Test
  @Tag("long")
  void gibibyteMovesPastDefaultFramesAndNoMemberBecomesUnreachable() {
    assertThat(
            a.kit()
                .system()
                .settings()
                .config()
                .getBytes("pekko.remote.artery.advanced.maximum-frame-size"))
        .isEqualTo(256 << 10);
    TestProbe<ClusterEvent.UnreachableMember> unreachable = a.kit().createTestProbe();
    a.cluster()
        .subscriptions()
        .tell(Subscribe.create(unreachable.ref(), ClusterEvent.UnreachableMember.class));
    RdmaRegion local = filled(a.rdma(), 1L << 30, 3);
    RdmaBuffer far = b.make(1L << 30, 0, true);
    RdmaRegion back = get(a.rdma().allocate(1L << 30));

    get(a.rdma().put(local.buffer(), far));
    get(a.rdma().get(far, back.buffer()));

    assertThat(b.holds(far, 3)).isTrue();
    Bytes.assertSame(back.segment(), local.segment());
    unreachable.expectNoMessage();
  }

  @Test
  void killedPeersMemoryIsLetGoWhileTheLinkIsIdle() throws IOException {
    Member survivor = nodes.start();
    RdmaBuffer own = get(survivor.rdma().allocate(8)).buffer();
    Set<String> ofThePeer;
    try (var peer = new OwnerProcess(survivor, "auto", Jvm.PLAIN)) {
      Set<String> before = sharedFiles();
      get(survivor.rdma().put(own, peer.make(8, 1, true)));
      ofThePeer = sharedFiles();
      ofThePeer.removeAll(before);
      assertThat(ofThePeer).anyMatch(name -> name.contains("remora-data"));
    }

    await()
        .atMost(Duration.ofSeconds(20))
        .untilAsserted(() -> assertThat(sharedFiles()).doesNotContainAnyElementsOf(ofThePeer));
  }

  private static Set<String> sharedFiles() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("/memfd:remora-"))
        .map(line -> line.substring(line.indexOf("/memfd:")))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
