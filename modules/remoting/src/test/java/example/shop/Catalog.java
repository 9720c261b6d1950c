package example.shop;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.sharding.typed.javadsl.ClusterSharding;
import org.apache.pekko.cluster.sharding.typed.javadsl.Entity;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityTypeKey;
import org.apache.pekko.cluster.typed.ClusterSingleton;
import org.apache.pekko.cluster.typed.ClusterSingletonSettings;
import org.apache.pekko.cluster.typed.SingletonActor;

/** A typed actor that replies with photos: plain, sharded, and as a singleton. */
public final class Catalog {
  /** The role of the node that runs the entities and the singleton. */
  public static final String ROLE = "catalog";

  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final EntityTypeKey<Get> ENTITIES = EntityTypeKey.create(Get.class, "catalog");

  public record Get(int size, org.apache.pekko.actor.typed.ActorRef<Photo> replyTo)
      implements Json {}

  private final org.apache.pekko.actor.typed.ActorSystem<Void> system;
  private final org.apache.pekko.actor.typed.ActorRef<Get> singleton;

  public Catalog(ActorSystem classic) {
    system = Adapter.toTyped(classic);
    system.systemActorOf(behavior(), "catalog", org.apache.pekko.actor.typed.Props.empty());
    ClusterSharding.get(system).init(Entity.of(ENTITIES, _ -> behavior()).withRole(ROLE));
    singleton =
        ClusterSingleton.get(system)
            .init(
                SingletonActor.of(behavior(), "catalog")
                    .withSettings(ClusterSingletonSettings.create(system).withRole(ROLE)));
  }

  public CompletionStage<Photo> askActor(Address node, int size) {
    return ask(ActorRefResolver.get(system).resolveActorRef(node + "/system/catalog"), size);
  }

  public CompletionStage<Photo> askEntity(String id, int size) {
    return ClusterSharding.get(system)
        .entityRefFor(ENTITIES, id)
        .ask(replyTo -> new Get(size, replyTo), TIMEOUT);
  }

  public CompletionStage<Photo> askSingleton(int size) {
    return ask(singleton, size);
  }

  private CompletionStage<Photo> ask(org.apache.pekko.actor.typed.ActorRef<Get> actor, int size) {
    return AskPattern.ask(actor, replyTo -> new Get(size, replyTo), TIMEOUT, system.scheduler());
  }

  private static Behavior<Get> behavior() {
    return Behaviors.receiveMessage(
        get -> {
          get.replyTo.tell(Photo.of(get.size));
          return Behaviors.same();
        });
  }
}
