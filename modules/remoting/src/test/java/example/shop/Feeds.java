package example.shop;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.delivery.ConsumerController;
import org.apache.pekko.actor.typed.delivery.ProducerController;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.SourceRef;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.javadsl.StreamRefs;

/** The shop's use of StreamRefs and of Reliable Delivery. */
public final class Feeds {
  /** Carries a stream to another node. */
  public record Offer(SourceRef<Photo> photos) implements Json {}

  private final org.apache.pekko.actor.typed.ActorSystem<Void> system;

  public Feeds(ActorSystem classic) {
    system = Adapter.toTyped(classic);
  }

  public Offer offer(List<Photo> photos) {
    return new Offer(Source.from(photos).runWith(StreamRefs.sourceRef(), system));
  }

  public CompletionStage<List<Photo>> collect(Offer offer) {
    return offer.photos.getSource().runWith(Sink.seq(), system);
  }

  /** Starts to deliver the photos reliably, and returns the path that a consumer needs. */
  public String produce(List<Photo> photos) {
    var rest = photos.iterator();
    var controller =
        spawn(
            ProducerController.create(Photo.class, "photos", Optional.empty()),
            "producer-controller");
    Behavior<ProducerController.RequestNext<Photo>> producer =
        Behaviors.receiveMessage(
            request -> {
              if (rest.hasNext()) {
                request.sendNextTo().tell(rest.next());
              }
              return Behaviors.same();
            });
    controller.tell(new ProducerController.Start<>(spawn(producer, "producer")));
    return ActorRefResolver.get(system).toSerializationFormat(controller);
  }

  /** Passes a producer's photos on to an actor. */
  public void consume(String producer, ActorRef to) {
    var controller = spawn(ConsumerController.<Photo>create(), "consumer-controller");
    Behavior<ConsumerController.Delivery<Photo>> consumer =
        Behaviors.receiveMessage(
            delivery -> {
              to.tell(delivery.message(), ActorRef.noSender());
              delivery.confirmTo().tell(ConsumerController.confirmed());
              return Behaviors.same();
            });
    controller.tell(new ConsumerController.Start<>(spawn(consumer, "consumer")));
    controller.tell(
        new ConsumerController.RegisterToProducerController<>(
            ActorRefResolver.get(system).resolveActorRef(producer)));
  }

  private <T> org.apache.pekko.actor.typed.ActorRef<T> spawn(Behavior<T> behavior, String name) {
    return system.systemActorOf(behavior, name, org.apache.pekko.actor.typed.Props.empty());
  }
}
