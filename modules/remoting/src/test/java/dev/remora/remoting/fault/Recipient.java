package dev.remora.remoting.fault;

import dev.remora.remoting.Numbered;
import org.apache.pekko.actor.AbstractActor;

/** Enters its messages in the ledger, and acknowledges some with their number and size. */
final class Recipient extends AbstractActor {
  static final int ACK_INTERVAL = 32;

  private final Ledger ledger;

  Recipient(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public Receive createReceive() {
    return receiveBuilder().match(Numbered.class, this::onMessage).build();
  }

  private void onMessage(Numbered message) {
    boolean follows = ledger.enter(message);
    if (!follows || message.number() % ACK_INTERVAL == 0 || message.size() > Sizes.LARGE) {
      getSender().tell(message.number(), getSelf());
    }
  }
}
