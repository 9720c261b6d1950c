package example.shop;

import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;

/** One node of an application that knows only Pekko. Its settings are in {@code shop.conf}. */
public record Shop(ActorRef desk, Catalog catalog, Replicas replicas, Feeds feeds) {
  public static Shop start(ActorSystem system) {
    ActorRef desk =
        ((ExtendedActorSystem) system).systemActorOf(Props.create(Clerks.Desk.class), "desk");
    return new Shop(desk, new Catalog(system), new Replicas(system), new Feeds(system));
  }
}
