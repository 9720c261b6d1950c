package dev.remora.internal.benchmarks.app;

import org.apache.pekko.actor.UntypedAbstractActor;

/** Checks the messages of one {@link Sender}, and echoes or acknowledges them. */
final class Receiver extends UntypedAbstractActor {
  private final Traffic traffic;
  private final Payloads payloads;
  private long received;

  Receiver(Traffic traffic) {
    this.traffic = traffic;
    payloads = new Payloads(traffic);
  }

  @Override
  public void onReceive(Object message) {
    if (!(message instanceof byte[] bytes && payloads.isIntact(bytes, received))) {
      getSender().tell("message " + received + " arrived changed or out of order", getSelf());
      return;
    }
    received++;
    if (traffic.isEchoed()) {
      getSender().tell(bytes, getSelf());
    } else if (received % traffic.batch() == 0) {
      getSender().tell(received, getSelf());
    }
  }
}
