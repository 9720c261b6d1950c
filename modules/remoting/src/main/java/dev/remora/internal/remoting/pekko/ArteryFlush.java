package dev.remora.internal.remoting.pekko;

import java.time.Duration;
import org.apache.pekko.actor.AbstractActorWithTimers;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.Props;
import org.apache.pekko.remote.artery.Association;
import org.apache.pekko.remote.artery.FlushAck;

/**
 * Finds out when a node has delivered all that this node has sent it over Artery so far. The
 * question or its answers may be lost, and then this actor stops without a word.
 */
public final class ArteryFlush extends AbstractActorWithTimers {
  private static final Duration LIFETIME = Duration.ofSeconds(10);
  private static final int LARGE_QUEUE = 1;

  private enum Expired implements DeadLetterSuppression {
    NOW
  }

  private final Association association;
  private final Object done;
  private int ordinaryQueues;
  private int largeQueues;
  private int answers;

  private ArteryFlush(Contact contact, Object done) {
    association = contact.association;
    this.done = done;
  }

  /** The actor tells its parent {@code done}. */
  public static Props props(Contact contact, Object done) {
    return Props.create(ArteryFlush.class, () -> new ArteryFlush(contact, done));
  }

  @Override
  public void preStart() {
    largeQueues = association.isStreamActive(LARGE_QUEUE) ? 1 : 0;
    int queues = association.sendFlush(getSelf(), true);
    ordinaryQueues = queues - largeQueues;
    getTimers().startSingleTimer(Expired.NOW, Expired.NOW, LIFETIME);
    if (queues == 0) {
      finish();
    }
  }

  @Override
  public Receive createReceive() {
    return receiveBuilder()
        .match(FlushAck.class, this::onAnswer)
        .match(Expired.class, _ -> getContext().stop(getSelf()))
        .build();
  }

  /**
   * Each inbound lane of the other node answers for an ordinary queue. The large stream has one.
   */
  private void onAnswer(FlushAck answer) {
    if (++answers == ordinaryQueues * answer.expectedAcks() + largeQueues) {
      finish();
    }
  }

  private void finish() {
    getContext().getParent().tell(done, getSelf());
    getContext().stop(getSelf());
  }
}
