package example.shop;

import java.util.List;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.Deploy;
import org.apache.pekko.actor.Props;
import org.apache.pekko.remote.RemoteScope;

/** The shop's classic actors. */
public final class Clerks {
  private Clerks() {}

  /** Returns each message to its sender. */
  public static final class Echo extends AbstractActor {
    @Override
    public Receive createReceive() {
      return receiveBuilder().matchAny(message -> getSender().tell(message, getSelf())).build();
    }
  }

  /** Has the children {@code clerk-1} and {@code clerk-2}, and deploys more on other nodes. */
  public static final class Desk extends AbstractActor {
    @Override
    public void preStart() {
      getContext().actorOf(Props.create(Echo.class), "clerk-1");
      getContext().actorOf(Props.create(Echo.class), "clerk-2");
    }

    @Override
    public Receive createReceive() {
      return receiveBuilder().match(Hire.class, this::onHire).build();
    }

    /** The first messages race with the clerk's creation. */
    private void onHire(Hire hire) {
      ActorRef clerk =
          getContext()
              .actorOf(Props.create(Echo.class).withDeploy(new Deploy(new RemoteScope(hire.node))));
      hire.work.forEach(message -> clerk.tell(message, getSender()));
    }
  }

  /** Has a {@link Desk} deploy a clerk, who returns the work to the sender. */
  public record Hire(Address node, List<?> work) {}
}
