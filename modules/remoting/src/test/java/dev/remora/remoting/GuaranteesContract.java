package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.DeadLetter;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pekko's guarantees, between two members of a cluster. */
abstract class GuaranteesContract extends OnTwoNodes {
  private static final Duration A_WHILE = Duration.ofMillis(150);

  GuaranteesContract(String transport) {
    super(transport);
  }

  @BeforeAll
  void start() {
    String settings =
        Tracer.SETTINGS
            + """
            remora.remoting.stall-timeout = 5m
            pekko.cluster.failure-detector.heartbeat-interval = 100ms
            """;
    a = nodes.start(transport, settings);
    b = nodes.start(transport, settings);
    Nodes.join(a, b);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 9 * Numbered.MIB})
  void terminatedComesAfterTheActorsLastMessage(int size) {
    TestKit watcher = b.probe();
    Object last;
    ActorRef remote;
    try (var gate = new Gate()) {
      last = gate.message(size);
      ActorRef actor = a.spawn("last-words-" + size, LastWords.props(List.of("first", last)));
      remote = watcher.watch(b.remote(actor));
      TestKit neighbour = a.probe();
      neighbour.watch(actor);
      remote.tell("speak", watcher.getRef());

      watcher.expectMsg("first");
      gate.awaitReached();
      neighbour.expectTerminated(actor);
      watcher.expectNoMessage(A_WHILE);
    }
    watcher.expectMsg(last);
    watcher.expectTerminated(remote);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, Numbered.LARGE})
  void aMessageForAStoppedActorIsADeadLetterOnItsNode(int size) {
    TestKit probe = b.probe();
    ActorRef actor = probe.watch(b.front("stopped-" + size, probe));
    ActorRef remote = a.remote(actor);
    // The lane now remembers the actor.
    remote.tell("alive", NOBODY);
    probe.expectMsg("alive");
    b.system().stop(actor);
    probe.expectTerminated(actor);
    TestKit letters = b.events(DeadLetter.class);
    ActorRef sender = a.probe().getRef();

    remote.tell(Numbered.of(1, size), sender);

    var letter =
        (DeadLetter)
            letters.fishForMessage(
                Duration.ofSeconds(30),
                "the message",
                it -> ((DeadLetter) it).message().equals(Numbered.of(1, size)));
    assertThat(letter.recipient().path()).isEqualTo(actor.path());
    assertThat(letter.sender()).isEqualTo(b.remote(sender));
  }

  @Test
  void aUsersInstrumentSeesEachMessageOnceWithItsMetadata() {
    Tracer.CALLS.clear();
    TestKit probe = b.probe();
    ActorRef recipient = a.remote(b.front("traced", probe));
    ActorRef sender = a.front("tracing", a.probe());
    int[] sizes = {16, 100_000, Numbered.LARGE, 9 * Numbered.MIB, 100};
    List<Numbered> messages =
        IntStream.range(0, sizes.length)
            .mapToObj(i -> new Numbered(Tracer.STREAM, i, sizes[i]))
            .toList();
    messages.forEach(message -> recipient.tell(message, sender));

    assertThat(probe.receiveN(sizes.length)).isEqualTo(messages);
    for (long i = 0; i < sizes.length; i++) {
      assertThat(Tracer.CALLS.get(i))
          .containsExactly(
              "write", "sent to traced", "read " + (1000 + i), "received from tracing");
    }
  }

  @Test
  void heartbeatsAndSystemMessagesPassWhileTheLanesStandStill() {
    TestKit probe = b.probe();
    ActorRef victim = probe.watch(b.front("victim", probe));
    a.channels().freeze();
    b.channels().freeze();
    a.send(List.of("ordinary"), probe.getRef());

    // Stopping an actor of another node sends it a system message.
    a.system().stop(a.remote(victim));
    probe.expectTerminated(victim);
    long replies = Tracer.HEARTBEAT_REPLIES.get();
    eventually().until(() -> Tracer.HEARTBEAT_REPLIES.get() >= replies + 6);
    assertThat(probe.msgAvailable()).isFalse();

    b.channels().heal();
    probe.expectMsg("ordinary");
  }

  @Test
  void aHugeMessageInItsDeserializerHoldsUpOnlyItsOwnRecipient() {
    TestKit slow = b.probe();
    List<Object> held;
    try (var gate = new Gate()) {
      held = List.of(gate.message(20 * Numbered.MIB), "behind it");
      a.send(held, slow.getRef());
      gate.awaitReached();
      a.deliver(Numbered.series(4, 100, Numbered.LARGE), b);
      assertThat(slow.msgAvailable()).isFalse();
    }
    assertThat(slow.receiveN(2)).isEqualTo(held);
  }

  @Test
  void aSmallMessageOvertakesTheBytesOfAHugeOneForAnotherRecipient() {
    TestKit slow = b.probe();
    TestKit quick = b.probe();
    Numbered huge = Numbered.of(0, 32 * Numbered.MIB);
    try (var gate = new Gate()) {
      b.channels().freeze();
      a.send(List.of(huge), slow.getRef());
      // While its deserializer waits, the small message keeps the lane from being read further.
      a.send(List.of(gate.message(100)), quick.getRef());
      b.channels().heal();
      gate.awaitReached();
      slow.expectNoMessage(A_WHILE.multipliedBy(3));
    }
    quick.expectMsgClass(TestMessage.Gated.class);
    slow.expectMsg(huge);
  }
}
