package dev.remora.internal.benchmarks.pair;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Answers each array of bytes with the number at its start, for the baselines that are actors. */
public final class Echo {
  /** What {@code node.conf} lets the large-message lane carry. */
  public static final int MAX_BYTES = 8 << 20;

  /** Above this a message needs that lane. */
  static final int SMALL_BYTES = 200 << 10;

  private Echo() {}

  /** Takes the arrays, and before them the {@code ActorRef} that is to get the numbers. */
  public static Behavior<Object> create() {
    return replyingTo(null);
  }

  private static Behavior<Object> replyingTo(@Nullable ActorRef<Integer> replyTo) {
    return Behaviors.receiveMessage(
        message -> {
          if (message instanceof ActorRef<?> next) {
            return replyingTo(next.unsafeUpcast());
          }
          requireNonNull(replyTo).tell(ByteBuffer.wrap((byte[]) message).getInt());
          return Behaviors.same();
        });
  }
}
