package dev.remora.remoting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.RdmaMetricsSetup;
import dev.remora.Results;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSelection;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.testkit.TestActors;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.awaitility.core.ConditionFactory;

/** An actor system on loopback, with its meters and its channels. */
public record TestNode(ActorSystem system, MeterRegistry meters, Channels channels) {
  static final String ARTERY = "artery";

  public static TestNode start(String name, Config config) {
    var meters = new SimpleMeterRegistry();
    var channels = new Channels();
    var setup =
        ActorSystemSetup.create(
            BootstrapSetup.create(config), RdmaMetricsSetup.create(meters), channels);
    var typed = org.apache.pekko.actor.typed.ActorSystem.create(Behaviors.empty(), name, setup);
    return new TestNode(typed.classicSystem(), meters, channels);
  }

  public static Config config(String transport, String settings) {
    Config own = ConfigFactory.parseString("remora.transport = " + transport + "\n" + settings);
    if (System.getenv("REMORA_GUEST") != null) {
      own = own.withFallback(ConfigFactory.parseResources("emulated.conf"));
    }
    return ConfigFactory.load(own.withFallback(ConfigFactory.parseResources("node.conf")));
  }

  public static ConditionFactory eventually() {
    return await()
        .atMost(Results.PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10));
  }

  public static int freePort() {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Address address() {
    return ((ExtendedActorSystem) system).provider().getDefaultAddress();
  }

  public ActorRef resolve(String path) {
    return ((ExtendedActorSystem) system).provider().resolveActorRef(path);
  }

  /** This node's ref to an actor of another. That node's own ref would skip remoting. */
  ActorRef remote(ActorRef actor) {
    return resolve(Serialization.serializedActorPath(actor));
  }

  ActorSelection select(TestNode other, String path) {
    return system.actorSelection(other.address() + path);
  }

  TestKit probe() {
    return new TestKit(system);
  }

  /** A probe that gets the node's events of a type. */
  TestKit events(Class<?> type) {
    TestKit probe = probe();
    system.getEventStream().subscribe(probe.getRef(), type);
    return probe;
  }

  /** Starts an actor at {@code /system/name} that passes its messages on to a probe. */
  ActorRef front(String name, TestKit probe) {
    return spawn(name, TestActors.forwardActorProps(probe.getRef()));
  }

  /** A system with a typed guardian has no other place for a classic top-level actor. */
  public ActorRef spawn(String name, Props props) {
    return ((ExtendedActorSystem) system).systemActorOf(props, name);
  }

  void send(List<?> messages, ActorRef recipient) {
    ActorRef remote = remote(recipient);
    messages.forEach(message -> remote.tell(message, ActorRef.noSender()));
  }

  /** Sends the messages to a new actor, and checks that they arrive whole and in order. */
  void deliver(List<?> messages, TestNode to) {
    TestKit probe = to.probe();
    send(messages, probe.getRef());
    assertThat(probe.receiveN(messages.size())).isEqualTo(messages);
  }

  /** Returns when the lane is open, which a message that is too large for Artery proves. */
  void openLane(TestNode to) {
    deliver(List.of(Numbered.of(0, Numbered.LARGE)), to);
  }

  public void awaitMembersUp(int count) {
    eventually()
        .until(
            () ->
                StreamSupport.stream(Cluster.get(system).state().getMembers().spliterator(), false)
                        .filter(member -> member.status().equals(MemberStatus.up()))
                        .count()
                    == count);
  }

  public long sent(String transport) {
    return read("messages", "transport", transport);
  }

  long peers(String transport) {
    return read("peers", "transport", transport);
  }

  long dropped(String reason) {
    return read("dropped", "reason", reason);
  }

  long queued() {
    return read("queued");
  }

  void stop() {
    var _ = system.terminate();
    Results.get(system.getWhenTerminated());
  }

  /** The meters appear shortly after the system has started. */
  private long read(String name, String... tags) {
    Search search = meters.find("remora.remoting." + name).tags(tags);
    if (search.meter() == null) {
      eventually().until(() -> search.meter() != null);
    }
    return (long) search.meter().measure().iterator().next().getValue();
  }
}
