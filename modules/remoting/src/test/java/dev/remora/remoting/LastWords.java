package dev.remora.remoting;

import java.util.List;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.Props;

/** Sends its messages to whoever asks, and stops. */
final class LastWords extends AbstractActor {
  private final List<?> messages;

  private LastWords(List<?> messages) {
    this.messages = messages;
  }

  static Props props(List<?> messages) {
    return Props.create(LastWords.class, () -> new LastWords(messages));
  }

  @Override
  public Receive createReceive() {
    return receiveBuilder()
        .matchAny(
            _ -> {
              messages.forEach(message -> getSender().tell(message, getSelf()));
              getContext().stop(getSelf());
            })
        .build();
  }
}
