package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Driver;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Echo;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.DispatcherSelector;

/** Round trips to an {@link Echo}, timed by the actor that also times Remora. */
record Echoes(
    String name, String detail, NodePair nodes, Case what, ActorRef<Object> echo, int messageBytes)
    implements Baseline {
  /** Within the default queues of remoting, which drop what they cannot hold. */
  private static final int LONGEST_WINDOW = 128;

  private static final Duration WARM_UP = Duration.ofSeconds(5);

  private static final Set<NodePair> WARM =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  static Echoes bareActor(NodePair nodes, Case what) {
    ActorRef<Object> echo =
        nodes
            .system()
            .systemActorOf(
                Echo.create(),
                "echo-" + UUID.randomUUID(),
                DispatcherSelector.fromConfig(what.caller().dispatcher()));
    return new Echoes(
        Baselines.BARE_ACTOR,
        "a message and a reply between two actors on the caller's dispatcher",
        nodes,
        what,
        echo,
        Integer.BYTES);
  }

  static Echoes artery(NodePair nodes, Case what) {
    if (what.window() > LONGEST_WINDOW) {
      throw new RunFailure("Artery is run with at most " + LONGEST_WINDOW + " messages in flight");
    }
    int bytes = (int) Math.max(Integer.BYTES, what.size());
    ActorRef<Object> echo = nodes.remoteEcho(bytes);
    String detail =
        "the bytes as a byte[] over Artery TCP, on its large-message lane above 200 KiB, and a"
            + " reply";
    if (bytes <= Baselines.SMALL_BYTES && WARM.add(nodes)) {
      // One message at a time would take minutes to get both JVMs to compile remoting.
      new Echoes(
              "Artery",
              detail,
              nodes,
              Case.of(what.operation(), bytes, LONGEST_WINDOW),
              echo,
              bytes)
          .run(WARM_UP);
    }
    return new Echoes("Artery", detail, nodes, what, echo, bytes);
  }

  @Override
  public Round run(Duration time) {
    byte[][] messages = new byte[what.window()][messageBytes];
    for (int place = 0; place < messages.length; place++) {
      ByteBuffer.wrap(messages[place]).putInt(place);
    }
    var requests =
        new Driver.Requests<Integer>() {
          private boolean introduced;

          @Override
          public void send(int place, ActorRef<Integer> replyTo) {
            if (!introduced) {
              introduced = true;
              echo.tell(replyTo);
            }
            echo.tell(messages[place]);
          }

          @Override
          public int placeOf(Integer reply) {
            return reply;
          }
        };
    var round =
        Driver.run(nodes.system(), what.caller().dispatcher(), requests, what.window(), time);
    return nodes.await(round.orTimeout(time.plusMinutes(2).toMillis(), TimeUnit.MILLISECONDS));
  }
}
