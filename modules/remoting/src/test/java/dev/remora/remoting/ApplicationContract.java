package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Results;
import example.shop.Catalog;
import example.shop.Clerks;
import example.shop.Feeds;
import example.shop.Order;
import example.shop.Photo;
import example.shop.Scan;
import example.shop.Shop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.ddata.Replicator;
import org.apache.pekko.pattern.Patterns;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An application that knows nothing of Remora, on a cluster that forms from its seed nodes. Each
 * feature also carries a message that Artery could not.
 */
abstract class ApplicationContract extends OnTwoNodes {
  private static final int TEN_MIB = 10 * Numbered.MIB;
  private static final Photo LARGE = Photo.of(3 * Numbered.MIB);
  private static final List<Photo> PHOTOS =
      Numbered.series(40, 100, Numbered.LARGE, 5000).stream()
          .map(it -> Photo.of(it.size() + (int) it.number()))
          .toList();

  private final List<TestKit> unreachable = new ArrayList<>();
  private Shop onA;
  private Shop onB;

  ApplicationContract(String transport) {
    super(transport);
  }

  /** More settings for both nodes. */
  String settings(Path folder) throws IOException {
    return "";
  }

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    int port = TestNode.freePort();
    String both =
        """
        include "shop.conf"
        pekko.cluster.seed-nodes = ["pekko://%s@127.0.0.1:%d"]
        %s
        """
            .formatted(Nodes.SYSTEM, port, settings(folder));
    b =
        nodes.start(
            transport,
            both
                + "pekko { remote.artery.canonical.port = %d, cluster.roles = [%s] }"
                    .formatted(port, Catalog.ROLE));
    onB = Shop.start(b.system());
    a = nodes.start(transport, both);
    onA = Shop.start(a.system());
    for (TestNode node : List.of(a, b)) {
      unreachable.add(node.events(ClusterEvent.UnreachableMember.class));
      node.awaitMembersUp(2);
    }
  }

  @AfterEach
  void noMemberHasBeenUnreachable() {
    assertThat(unreachable).noneMatch(TestKit::msgAvailable);
  }

  @Test
  void aClassicActorIsToldMessagesOfEverySerializerAndSize() {
    TestKit probe = a.probe();
    List<Object> messages =
        List.of(
            new Order(1, "small"),
            new Order(2, randomText()),
            Photo.of(0),
            Photo.of(100),
            LARGE,
            new Scan(Photo.of(100)),
            new Scan(LARGE),
            "text");
    ActorRef clerk = a.resolve(b.address() + "/system/desk/clerk-1");
    messages.forEach(message -> clerk.tell(message, probe.getRef()));
    assertThat(probe.receiveN(messages.size())).isEqualTo(messages);
  }

  @Test
  void aResolvedActorIsAskedWith64Mib() {
    ActorRef clerk = Results.get(a.select(b, "/system/desk/clerk-2").resolveOne(Results.PATIENCE));
    Photo huge = Photo.of(64 * Numbered.MIB);
    assertThat(clerk.path().address()).isEqualTo(b.address());
    assertThat(Results.get(Patterns.ask(clerk, huge, Results.PATIENCE))).isEqualTo(huge);
  }

  @Test
  void resolvingAMissingActorFailsWithoutATimeout() {
    TestKit probe = a.probe();
    a.select(b, "/system/desk/nobody").tell(new Identify(1), probe.getRef());
    assertThat(probe.expectMsgClass(ActorIdentity.class).getActorRef()).isEmpty();
  }

  @Test
  void aWildcardReachesEachActorThatMatches() {
    TestKit probe = a.probe();
    a.select(b, "/system/desk/clerk-*").tell(LARGE, probe.getRef());
    List<String> senders = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      probe.expectMsg(LARGE);
      senders.add(probe.getLastSender().path().name());
    }
    assertThat(senders).containsExactlyInAnyOrder("clerk-1", "clerk-2");
  }

  @Test
  void aRemotelyDeployedActorGetsItsFirstMessagesInOrder() {
    TestKit probe = a.probe();
    List<Object> work = List.of(new Order(1, "first"), LARGE, new Order(2, "last"));
    onA.desk().tell(new Clerks.Hire(b.address(), work), probe.getRef());
    assertThat(probe.receiveN(work.size())).isEqualTo(work);
    assertThat(probe.getLastSender().path().address()).isEqualTo(b.address());
  }

  @Test
  void aTypedActorIsAsked() {
    assertThat(Results.get(onA.catalog().askActor(b.address(), TEN_MIB)))
        .isEqualTo(Photo.of(TEN_MIB));
  }

  @Test
  void aShardedEntityRepliesWith10Mib() {
    assertThat(Results.get(onA.catalog().askEntity("lamp", TEN_MIB))).isEqualTo(Photo.of(TEN_MIB));
  }

  @Test
  void aSingletonRepliesThroughItsProxy() {
    assertThat(Results.get(onA.catalog().askSingleton(TEN_MIB))).isEqualTo(Photo.of(TEN_MIB));
  }

  @Test
  void distributedDataReplicatesAnEntryOf10Mib() {
    Photo cover = Photo.of(TEN_MIB);
    assertThat(Results.get(onA.replicas().writeCoverToAll(cover)))
        .isInstanceOf(Replicator.UpdateSuccess.class);
    assertThat(Results.get(onB.replicas().readLocalCover())).isEqualTo(cover);
  }

  @Test
  void pubSubReachesASubscriberOnAnotherNode() {
    TestKit subscriber = b.probe();
    onB.replicas().subscribe(subscriber.getRef());
    eventually().until(() -> Results.get(onA.replicas().countSubscribers()).equals(1));
    PHOTOS.forEach(onA.replicas()::publish);
    assertThat(subscriber.receiveN(PHOTOS.size())).isEqualTo(PHOTOS);
  }

  @Test
  void aStreamRefCarriesItsElements() {
    TestKit probe = b.probe();
    a.send(List.of(onA.feeds().offer(PHOTOS)), probe.getRef());
    assertThat(Results.get(onB.feeds().collect(probe.expectMsgClass(Feeds.Offer.class))))
        .isEqualTo(PHOTOS);
  }

  @Test
  void reliableDeliveryNeedsNoChunks() {
    TestKit probe = b.probe();
    onB.feeds().consume(onA.feeds().produce(PHOTOS), probe.getRef());
    assertThat(probe.receiveN(PHOTOS.size())).isEqualTo(PHOTOS);
  }

  /** Too large for Artery even after Jackson's compression. */
  private static String randomText() {
    return Base64.getEncoder().encodeToString(Photo.of(Numbered.MIB).toBytes());
  }
}
