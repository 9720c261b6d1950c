package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Dropped;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that cannot be sent are reported, and cost no other message and no lane. */
abstract class LimitsContract extends OnTwoNodes {
  private static final int SENDERS_LIMIT = 4 * Numbered.MIB;
  private static final int RECEIVERS_LIMIT = 2 * Numbered.MIB;
  private static final int QUEUE_BYTES = 8 * Numbered.MIB;

  LimitsContract(String transport) {
    super(transport);
  }

  @BeforeAll
  void start() {
    String settings =
        "remora.remoting { max-message-size = %d, max-queued-size = %d, stall-timeout = 5m }";
    a = nodes.start(transport, settings.formatted(SENDERS_LIMIT, QUEUE_BYTES));
    b = nodes.start(transport, settings.formatted(RECEIVERS_LIMIT, QUEUE_BYTES));
  }

  @AfterEach
  void theFirstLanesLiveOn() {
    assertThat(a.channels().made()).isEqualTo(2);
    eventually().until(() -> a.queued() == 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {SENDERS_LIMIT, RECEIVERS_LIMIT})
  void aMessagePastEitherNodesLimitIsDroppedWithAnErrorThatNamesTheLimit(int limit) {
    TestKit drops = a.events(Dropped.class);
    long before = a.dropped("too_large");
    Numbered tooLarge = Numbered.of(1, limit + 1);
    String words =
        "remora.remoting.max-message-size = %d bytes on %s"
            .formatted(limit, (limit == SENDERS_LIMIT ? a : b).address());
    try (var log = new LogLines()) {
      ActorRef recipient = sendBetweenOthers(tooLarge);

      Dropped dropped = drops.expectMsgClass(Dropped.class);
      assertThat(dropped.message()).isEqualTo(tooLarge);
      assertThat(dropped.recipient()).isEqualTo(recipient);
      assertThat(dropped.reason()).contains(words, Numbered.class.getName());
      assertThat(log.with(words)).singleElement().asString().contains("ERROR");
    }
    assertThat(a.dropped("too_large")).isEqualTo(before + 1);
  }

  @Test
  void aMessageOfExactlyTheLimitArrives() {
    a.deliver(List.of(Numbered.of(0, RECEIVERS_LIMIT)), b);
  }

  @Test
  void aSerializerThatThrowsLosesOnlyItsMessage() {
    try (var log = new LogLines()) {
      sendBetweenOthers(new TestMessage.Unwritable());
      assertThat(log.with("Failed to serialize")).singleElement().asString().contains("Unwritable");
    }
    assertThat(a.dropped("serialization")).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, Numbered.LARGE})
  void aDeserializerThatThrowsLosesOnlyItsMessage(int size) {
    try (var log = new LogLines()) {
      sendBetweenOthers(new TestMessage.Unreadable(size));
      assertThat(log.with("Failed to deserialize"))
          .singleElement()
          .asString()
          .contains("Unreadable", a.address().toString());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {50 * Numbered.KIB, Numbered.LARGE})
  void aReceiverThatStandsStillMakesTheSenderDropWhatDoesNotFitItsQueue(int size) {
    eventually().until(() -> a.queued() == 0);
    TestKit drops = a.events(Dropped.class);
    TestKit probe = b.probe();
    long before = a.dropped("queue_full");
    List<Numbered> messages = Numbered.series(2 * QUEUE_BYTES / size, size);
    b.channels().freeze();

    a.send(messages, probe.getRef());

    int kept = messages.size() - (int) (a.dropped("queue_full") - before);
    assertThat(a.queued())
        .isBetween((long) kept * size, (long) QUEUE_BYTES)
        .isGreaterThan(QUEUE_BYTES / 10);
    for (Numbered lost : messages.subList(kept, messages.size())) {
      Dropped dropped = drops.expectMsgClass(Dropped.class);
      assertThat(dropped.message()).isEqualTo(lost);
      assertThat(dropped.reason()).contains("remora.remoting.max-queued-size");
    }
    b.channels().heal();
    assertThat(probe.receiveN(kept)).isEqualTo(messages.subList(0, kept));
    eventually().until(() -> a.queued() == 0);
    a.send(List.of(messages.getLast()), probe.getRef());
    probe.expectMsg(messages.getLast());
  }

  /** Checks that only its neighbours arrive, and returns their recipient. */
  private ActorRef sendBetweenOthers(Object lost) {
    TestKit probe = b.probe();
    a.send(List.of("before", lost, "after"), probe.getRef());
    assertThat(probe.receiveN(2)).containsExactly("before", "after");
    return a.remote(probe.getRef());
  }
}
