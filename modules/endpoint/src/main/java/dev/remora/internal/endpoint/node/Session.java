package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Protocol.Alive;
import dev.remora.internal.endpoint.Protocol.End;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToSession;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * One client's put, get or benchmark. It frees what that has taken when the client ends or falls
 * silent.
 */
final class Session {
  /** What a session is for. Its actor makes all calls. */
  interface Job {
    Opened open(ActorContext<ToSession> context);

    void onMessage(ToSession message);

    void close();
  }

  private enum Silence implements ToSession {
    LASTED
  }

  private Session() {}

  /** {@code onEnd} gets whoever waits for the session's end. */
  static Behavior<ToSession> create(
      Job job, Duration patience, ActorRef<Reply> client, Consumer<ActorRef<Reply>> onEnd) {
    return Behaviors.setup(
        context -> {
          context.setReceiveTimeout(patience, Silence.LASTED);
          client.tell(job.open(context));
          return Behaviors.receive(ToSession.class)
              .onMessage(
                  Alive.class,
                  alive -> {
                    alive.replyTo().tell(new Finished());
                    return Behaviors.same();
                  })
              .onMessage(
                  End.class,
                  end -> {
                    onEnd.accept(end.replyTo());
                    return Behaviors.stopped();
                  })
              .onMessageEquals(
                  Silence.LASTED,
                  () -> {
                    context
                        .getLog()
                        .info(
                            "The client {} fell silent, and what it had taken is freed",
                            HostPort.of(client.path().address()));
                    return Behaviors.stopped();
                  })
              .onAnyMessage(
                  message -> {
                    job.onMessage(message);
                    return Behaviors.same();
                  })
              .onSignal(
                  PostStop.class,
                  _ -> {
                    job.close();
                    return Behaviors.same();
                  })
              .build();
        });
  }
}
