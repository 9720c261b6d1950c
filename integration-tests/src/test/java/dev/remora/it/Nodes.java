package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static org.awaitility.Awaitility.await;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import dev.remora.Results;
import dev.remora.internal.config.Settings;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.TestKeys;
import dev.remora.internal.verbs.VerbsDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.setup.Setup;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/** Cluster nodes in this JVM, on loopback, each with Pekko's TestKit. */
public final class Nodes implements AutoCloseable {
  static final String SYSTEM = "test";

  /** Marks the tests' own messages for Jackson. */
  interface Message {}

  /** One actor system. */
  record Member(ActorTestKit kit, Faults faults) {
    Rdma rdma() {
      return Rdma.get(kit.system());
    }

    Address address() {
      return kit.system().address();
    }

    Cluster cluster() {
      return Cluster.get(kit.system());
    }

    void awaitMembersUp(int count) {
      await().atMost(PATIENCE).until(() -> membersUp() == count);
    }

    private long membersUp() {
      return StreamSupport.stream(cluster().state().getMembers().spliterator(), false)
          .filter(member -> member.status().equals(MemberStatus.up()))
          .count();
    }
  }

  private final String transport;
  private final List<Member> members = new ArrayList<>();

  Nodes(String transport) {
    this.transport = transport;
    if (transport.equals("verbs")) {
      Settings settings = Settings.from(config(transport, ""));
      Prerequisite.device(VerbsDevice.open(settings.verbs())).close();
    }
  }

  public static Config config(String transport, String settings) {
    Config own = ConfigFactory.parseString("remora.transport = " + transport + "\n" + settings);
    if (System.getenv("REMORA_GUEST") != null) {
      own = own.withFallback(ConfigFactory.parseResources("emulated.conf"));
    }
    return ConfigFactory.load(own.withFallback(ConfigFactory.parseResources("cluster.conf")));
  }

  /** The settings for remoting over TLS, with keys that are made in that folder. */
  static String tlsSettings(Path folder) throws IOException {
    return """
    pekko.remote.artery.transport = tls-tcp
    pekko.remote.artery.ssl.config-ssl-engine {
      key-store = "%1$s", key-store-password = %2$s, key-password = %2$s
      trust-store = "%1$s", trust-store-password = %2$s
    }
    """
        .formatted(TestKeys.create(folder).store(), TestKeys.PASSWORD);
  }

  /** Starts a node that has remoting, but joins nobody. */
  Member start() {
    return start("");
  }

  Member start(String settings) {
    return start(settings, new Faults());
  }

  Member start(String settings, Faults faults, Setup... others) {
    var setup = ActorSystemSetup.create(BootstrapSetup.create(config(transport, settings)), faults);
    for (Setup other : others) {
      setup = setup.and(other);
    }
    var system = ActorSystem.create(Behaviors.empty(), SYSTEM, setup);
    Member member = new Member(ActorTestKit.create(system), faults);
    members.add(member);
    return member;
  }

  /** Makes a cluster of the nodes, with the first as its seed. */
  static void join(Member... all) {
    for (Member member : all) {
      member.cluster().manager().tell(Join.create(all[0].address()));
      member.awaitMembersUp(Arrays.asList(all).indexOf(member) + 1);
    }
    Stream.of(all).forEach(member -> member.awaitMembersUp(all.length));
  }

  static void stop(Member member) {
    member.kit.system().terminate();
    Results.get(member.kit.system().getWhenTerminated());
  }

  @Override
  public void close() {
    members.forEach(member -> member.faults.heal());
    members.forEach(member -> member.kit.system().terminate());
    members.forEach(Nodes::stop);
  }
}
