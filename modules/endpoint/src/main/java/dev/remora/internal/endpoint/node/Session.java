package dev.remora.internal.endpoint.node;

import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Alive;
import dev.remora.internal.endpoint.Protocol.Commit;
import dev.remora.internal.endpoint.Protocol.End;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Opened;
import dev.remora.internal.endpoint.Protocol.Pulse;
import dev.remora.internal.endpoint.Protocol.Refused;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToSession;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * One client's put, get or benchmark, or a copy for another node. It frees what that has taken when
 * the client ends or falls silent.
 */
final class Session {
  /** What a session is for. Its actor makes all calls. */
  interface Job {
    default Opened open(ActorContext<ToSession> context) {
      return new Opened(context.getSelf(), null);
    }

    default CompletionStage<? extends Reply> onMove(Move move) {
      throw new RunFailure("this session moves nothing");
    }

    default CompletionStage<? extends Reply> onCommit(long size) {
      throw new RunFailure("this session has nothing to commit");
    }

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
          var owed = new AtomicInteger();
          return Behaviors.receive(ToSession.class)
              .onMessage(
                  Alive.class,
                  alive -> {
                    alive.replyTo().tell(new Pulse(owed.get() > 0));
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
              .onMessage(Move.class, it -> answer(it.replyTo(), owed, () -> job.onMove(it)))
              .onMessage(
                  Commit.class, it -> answer(it.replyTo(), owed, () -> job.onCommit(it.size())))
              .onSignal(
                  PostStop.class,
                  _ -> {
                    job.close();
                    return Behaviors.same();
                  })
              .build();
        });
  }

  private static Behavior<ToSession> answer(
      ActorRef<Reply> replyTo,
      AtomicInteger owed,
      Supplier<CompletionStage<? extends Reply>> reply) {
    try {
      CompletionStage<? extends Reply> work = reply.get();
      owed.incrementAndGet();
      Protocol.answer(replyTo, work.whenComplete((_, _) -> owed.decrementAndGet()));
    } catch (RuntimeException e) {
      replyTo.tell(Refused.of(e));
    }
    return Behaviors.same();
  }
}
