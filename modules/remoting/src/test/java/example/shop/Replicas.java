package example.shop;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.cluster.ddata.DistributedData;
import org.apache.pekko.cluster.ddata.Key;
import org.apache.pekko.cluster.ddata.LWWRegister;
import org.apache.pekko.cluster.ddata.LWWRegisterKey;
import org.apache.pekko.cluster.ddata.Replicator;
import org.apache.pekko.cluster.pubsub.DistributedPubSub;
import org.apache.pekko.cluster.pubsub.DistributedPubSubMediator;
import org.apache.pekko.pattern.Patterns;

/** The shop's use of Distributed Data and of PubSub. */
public final class Replicas {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Key<LWWRegister<Photo>> COVER = LWWRegisterKey.create("cover");
  private static final String TOPIC = "news";

  private final DistributedData data;
  private final ActorRef mediator;

  public Replicas(ActorSystem system) {
    data = DistributedData.get(system);
    mediator = DistributedPubSub.get(system).mediator();
  }

  public CompletionStage<Object> writeCoverToAll(Photo photo) {
    var node = data.selfUniqueAddress();
    var update =
        new Replicator.Update<>(
            COVER,
            LWWRegister.create(node, photo),
            new Replicator.WriteAll(TIMEOUT),
            cover -> cover.withValue(node, photo));
    return Patterns.ask(data.replicator(), update, TIMEOUT);
  }

  public CompletionStage<Photo> readLocalCover() {
    return Patterns.ask(
            data.replicator(), new Replicator.Get<>(COVER, Replicator.readLocal()), TIMEOUT)
        .thenApply(reply -> ((Replicator.GetSuccess<?>) reply).get(COVER).getValue());
  }

  public void subscribe(ActorRef subscriber) {
    mediator.tell(new DistributedPubSubMediator.Subscribe(TOPIC, subscriber), ActorRef.noSender());
  }

  public CompletionStage<Object> countSubscribers() {
    return Patterns.ask(mediator, DistributedPubSubMediator.getCountInstance(), TIMEOUT);
  }

  public void publish(Object news) {
    mediator.tell(new DistributedPubSubMediator.Publish(TOPIC, news), ActorRef.noSender());
  }
}
