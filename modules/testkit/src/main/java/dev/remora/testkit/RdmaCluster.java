package dev.remora.testkit;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.testkit.Hooks;
import dev.remora.internal.testkit.LeakCheck;
import dev.remora.internal.testkit.Systems;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.pekko.actor.setup.Setup;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A JUnit 5 extension that runs a cluster in this JVM, on loopback.
 *
 * <p>Put it in a field with {@code @RegisterExtension}. In a static field, the class's tests share
 * the nodes, and must not run in parallel. In an instance field, each instance of the class gets
 * new ones. After each test the cluster is {@linkplain #heal() healed}, and the test fails if it
 * made an offer, or a region without an owner, that is still there three seconds later.
 */
public final class RdmaCluster
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private static final int MOST_NODES = 64;
  private static final Duration LEAK_PATIENCE = Duration.ofSeconds(3);

  private final int size;
  private final Config config;
  private final List<Setup> setups;
  private final boolean checksLeaks;
  private volatile List<RdmaTestNode> nodes = List.of();
  private @Nullable String startedFor;
  private @Nullable LeakCheck leakCheck;

  private RdmaCluster(int size, Config config, List<Setup> setups, boolean checksLeaks) {
    this.size = size;
    this.config = config;
    this.setups = setups;
    this.checksLeaks = checksLeaks;
  }

  /** A cluster of 1 to 64 nodes. */
  public static RdmaCluster ofNodes(int count) {
    if (count < 1 || count > MOST_NODES) {
      throw new IllegalArgumentException(
          "a test cluster has 1 to " + MOST_NODES + " nodes, not " + count);
    }
    return new RdmaCluster(count, ConfigFactory.empty(), List.of(), true);
  }

  /**
   * A cluster whose nodes have these settings, above any earlier ones and {@code
   * application-test.conf}.
   */
  public RdmaCluster withConfig(Config settings) {
    return new RdmaCluster(size, settings.withFallback(config), setups, checksLeaks);
  }

  /** As {@link #withConfig(Config)}, from HOCON. */
  public RdmaCluster withConfig(String settings) {
    return withConfig(ConfigFactory.parseString(settings));
  }

  /** A cluster whose nodes also start with this setup, such as an {@link RdmaSetup}. */
  public RdmaCluster withSetup(Setup setup) {
    return new RdmaCluster(
        size,
        config,
        Stream.concat(setups.stream(), Stream.of(requireNonNull(setup, "setup"))).toList(),
        checksLeaks);
  }

  /** A cluster whose tests may leave memory behind. */
  public RdmaCluster withoutLeakCheck() {
    return new RdmaCluster(size, config, setups, false);
  }

  /** All nodes, in the order of their numbers. */
  public List<RdmaTestNode> nodes() {
    if (nodes.isEmpty()) {
      throw new IllegalStateException(
          "the cluster is not running; put it in a field with @RegisterExtension, a static one for"
              + " use in @BeforeAll");
    }
    return nodes;
  }

  /** A node by its number, from zero. */
  public RdmaTestNode node(int number) {
    return nodes().get(Objects.checkIndex(number, size));
  }

  /**
   * Closes Remora's connections between two nodes, and returns when they are gone. Until {@link
   * #heal()}, transfers between them fail as {@code UNREACHABLE}. Pekko's remoting works on.
   */
  public void cut(RdmaTestNode one, RdmaTestNode other) {
    if (one.equals(other) || !nodes().containsAll(List.of(one, other))) {
      throw new IllegalArgumentException(
          "a cut lies between two nodes of this cluster, not between " + one + " and " + other);
    }
    one.hooks.cut(one.system(), other.address(), other.hooks);
    other.hooks.cut(other.system(), one.address(), one.hooks);
    one.rdma().disconnect(other.address()).toCompletableFuture().join();
    other.rdma().disconnect(one.address()).toCompletableFuture().join();
  }

  /** Ends all cuts and delays, and drops the rules that have caught nothing. */
  public void heal() {
    nodes.forEach(node -> node.hooks.heal());
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    startUnlessRunning(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    startUnlessRunning(context);
    leakCheck =
        !checksLeaks
            ? null
            : new LeakCheck(
                nodes.stream().map(node -> node.hooks).toList(),
                node(0).testKit().testKitSettings().dilated(LEAK_PATIENCE));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      heal();
      // A test that has failed had no chance to clean up.
      if (leakCheck != null && context.getExecutionException().isEmpty()) {
        leakCheck.assertNone();
      }
    } finally {
      stopIfStartedFor(context);
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    stopIfStartedFor(context);
  }

  /**
   * If the start fails, JUnit still runs the after callback, which stops the nodes that did start.
   */
  private void startUnlessRunning(ExtensionContext context) {
    if (startedFor == null) {
      startedFor = context.getUniqueId();
      Config all = Systems.config(config);
      while (nodes.size() < size) {
        Hooks hooks = new Hooks();
        var kit = Systems.start(all, Stream.concat(setups.stream(), Stream.of(hooks)).toList());
        nodes = Stream.concat(nodes.stream(), Stream.of(new RdmaTestNode(kit, hooks))).toList();
      }
      Systems.join(kits());
    }
  }

  private void stopIfStartedFor(ExtensionContext context) {
    if (context.getUniqueId().equals(startedFor)) {
      List<ActorTestKit> kits = kits();
      heal();
      startedFor = null;
      nodes = List.of();
      Systems.stop(kits);
    }
  }

  private List<ActorTestKit> kits() {
    return nodes.stream().map(RdmaTestNode::testKit).toList();
  }
}
