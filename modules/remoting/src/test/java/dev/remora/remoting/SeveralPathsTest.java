package dev.remora.remoting;

import static dev.remora.Results.get;
import static dev.remora.remoting.Numbered.MIB;
import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Rdma;
import dev.remora.RdmaConnection;
import dev.remora.RdmaRegion;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large messages from {@code a} to {@code b}, which two TCP paths join. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SeveralPathsTest {
  private static final int PINNED_BYTES = 32 * MIB;
  private static final int THREADS = 2;
  private static final String WARNING = "take one path for the next minute";

  @AutoClose private final Nodes nodes = new Nodes();
  private TestNode a;
  private TestNode b;

  @BeforeAll
  void start() {
    String settings =
        """
        remora.tcp.other-hosts = ["127.1.0.%d"]
        remora.limits.pinned-bytes = %d
        remora.paths { first-rest = 10ms, longest-rest = 100ms }
        remora.remoting.stall-timeout = 2s
        pekko.actor.default-dispatcher.fork-join-executor { parallelism-min = %d, parallelism-max = %<d }
        """;
    a = nodes.start("tcp", settings.formatted(1, PINNED_BYTES, THREADS));
    b = nodes.start("tcp", settings.formatted(2, PINNED_BYTES, THREADS));
    Nodes.join(a, b);
  }

  /** A new lane has forgotten the failures of the last test. */
  @BeforeEach
  void openLaneThatLends() {
    get(Rdma.get(a.system()).disconnect(b.address()));
    long before = fetched();
    eventually()
        .until(
            () -> {
              a.deliver(List.of(Numbered.of(0, 3 * MIB)), b);
              return fetched() > before;
            });
    awaitOnlyThePoolPinned();
  }

  @AfterEach
  void awaitOnlyThePoolPinned() {
    eventually().until(() -> !usesPinnedMemory(a) && !usesPinnedMemory(b));
  }

  private static boolean usesPinnedMemory(TestNode node) {
    return gauge(node, "remora.pinned") != gauge(node, "remora.pool.idle");
  }

  private static long gauge(TestNode node, String name) {
    return (long) node.meters().get(name).gauge().value();
  }

  /** The receiver runs the gets, so its paths count the bytes. */
  private long fetchedOver(int path) {
    return get(Rdma.get(b.system()).connections()).stream()
        .filter(it -> it.isOutbound() && it.path() == path)
        .mapToLong(RdmaConnection::bytes)
        .sum();
  }

  private long fetched() {
    return (long)
        b.meters().find("remora.paths.transferred").meters().stream()
            .mapToDouble(it -> it.measure().iterator().next().getValue())
            .sum();
  }

  @Test
  void largeMessagesTakeBothPathsAndKeepTheirOrderWithSmallOnes() {
    long first = fetchedOver(0);
    long second = fetchedOver(1);
    long before = fetched();

    // The largest is more than either node may pin.
    a.deliver(Numbered.series(10, 100, 40 * MIB, 100, 3 * MIB, Numbered.LARGE), b);

    eventually().until(() -> fetched() - before > 85 * MIB);
    assertThat(fetchedOver(0)).isGreaterThan(first);
    assertThat(fetchedOver(1)).isGreaterThan(second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"channels", "connections of the receiver"})
  void aCutLosesAndReordersNothing(String what) {
    TestKit probe = b.probe();
    List<Numbered> messages = Numbered.series(9, 6 * MIB, 100, 12 * MIB);
    int channels = a.channels().made();
    // The receiver reads nothing, so the cut finds pieces that are lent.
    b.channels().freeze();
    a.send(messages, probe.getRef());
    eventually().until(() -> usesPinnedMemory(a));
    if (what.equals("channels")) {
      a.channels().cut();
    } else {
      get(Rdma.get(b.system()).disconnect(a.address()));
    }
    b.channels().heal();

    assertThat(probe.receiveN(messages.size())).isEqualTo(messages);
    a.send(List.of("last"), probe.getRef());
    probe.expectMsg("last");
    assertThat(a.channels().made()).isGreaterThan(channels);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void messagesArriveWhenANodeCanPinNothing(boolean sender) {
    RdmaRegion all = get(Rdma.get((sender ? a : b).system()).allocate(PINNED_BYTES));
    try (var log = new LogLines()) {
      a.deliver(Numbered.series(4, 9 * MIB, 100, 3 * MIB), b);
      assertThat(log.with(WARNING)).hasSize(1);
    } finally {
      get(all.release());
    }
  }

  @ParameterizedTest
  @Tag("long")
  @ValueSource(booleans = {true, false})
  void messagesArriveWhileADefaultDispatcherIsBlocked(boolean sender) {
    TestKit probe = b.probe();
    var reached = new CountDownLatch(THREADS);
    var released = new Semaphore(0);
    try (var log = new LogLines()) {
      for (int i = 0; i < THREADS; i++) {
        (sender ? a : b)
            .system()
            .dispatcher()
            .execute(
                () -> {
                  reached.countDown();
                  released.acquireUninterruptibly();
                });
      }
      eventually().until(() -> reached.getCount() == 0);
      a.send(List.of(Numbered.of(0, 5 * MIB)), probe.getRef());
      probe.expectMsg(Numbered.of(0, 5 * MIB));
      assertThat(log.with(WARNING)).hasSize(1);
    } finally {
      released.release(THREADS);
    }
  }
}
