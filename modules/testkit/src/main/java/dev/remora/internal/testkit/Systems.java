package dev.remora.internal.testkit;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.setup.Setup;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.MemberStatus;

/** Starts, joins and stops the actor systems of a test's cluster. */
public final class Systems {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Systems() {}

  /**
   * The test's settings come first, then the kit's, then {@code application-test.conf} as in
   * Pekko's TestKit.
   */
  public static Config config(Config own) {
    Config kit = ConfigFactory.parseResources(Systems.class, "node.conf");
    Config application = ConfigFactory.parseResourcesAnySyntax("application-test");
    return ConfigFactory.load(own.withFallback(kit).withFallback(application));
  }

  public static ActorTestKit start(Config config, List<Setup> setups) {
    ActorSystemSetup all = ActorSystemSetup.create(BootstrapSetup.create(config));
    for (Setup setup : setups) {
      all = all.withSetup(setup);
    }
    return ActorTestKit.create(ActorSystem.create(Behaviors.empty(), "test", all));
  }

  /** Forms a cluster, and returns when every node sees all nodes as up. */
  public static void join(List<ActorTestKit> kits) {
    Address seed = kits.getFirst().system().address();
    for (ActorTestKit kit : kits) {
      Cluster.get(kit.system()).join(seed);
      // A join that comes before the seed is a member is tried again only seconds later.
      awaitUp(kits.getFirst(), 1);
    }
    kits.forEach(kit -> awaitUp(kit, kits.size()));
  }

  public static void stop(List<ActorTestKit> kits) {
    kits.forEach(kit -> kit.system().terminate());
    for (ActorTestKit kit : kits) {
      kit.system()
          .getWhenTerminated()
          .toCompletableFuture()
          .copy()
          .orTimeout(kit.testKitSettings().dilated(PATIENCE).toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
  }

  private static void awaitUp(ActorTestKit kit, int count) {
    TestProbe<Void> probe = kit.createTestProbe();
    probe.awaitAssert(
        PATIENCE,
        Duration.ofMillis(20),
        () -> {
          long up =
              StreamSupport.stream(
                      Cluster.get(kit.system()).state().getMembers().spliterator(), false)
                  .filter(member -> member.status().equals(MemberStatus.up()))
                  .count();
          if (up < count) {
            throw new AssertionError(
                "%s sees %d members up of %d".formatted(kit.system().address(), up, count));
          }
          return up;
        });
    probe.stop();
  }
}
