package dev.remora.remoting;

import static dev.remora.remoting.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.Results;
import dev.remora.internal.config.Settings;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.verbs.VerbsDevice;
import java.util.List;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.pattern.Patterns;
import org.apache.pekko.testkit.javadsl.TestKit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must work on every transport. It is small enough for the emulated guest. */
abstract class BasicContract extends OnTwoNodes {
  BasicContract(String transport) {
    super(transport);
  }

  @BeforeAll
  void start() {
    if (transport.equals("verbs")) {
      Settings settings = Settings.from(TestNode.config(transport, ""));
      Prerequisite.device(VerbsDevice.open(settings.verbs())).close();
    }
    a = nodes.start(transport, "");
    b = nodes.start(transport, "");
  }

  @Test
  void aToldMessageArrivesWithItsSender() {
    TestKit sender = a.probe();
    TestKit recipient = b.probe();
    a.remote(recipient.getRef()).tell("hello", sender.getRef());
    recipient.expectMsg("hello");
    assertThat(recipient.getLastSender()).isEqualTo(b.remote(sender.getRef()));
    assertThat(a.peers(transport)).isOne();
  }

  @Test
  void anAskGetsItsReply() {
    TestKit recipient = b.probe();
    var reply = Patterns.ask(a.remote(recipient.getRef()), "question", Results.PATIENCE);
    recipient.expectMsg("question");
    recipient.reply("answer");
    assertThat(Results.get(reply)).isEqualTo("answer");
  }

  @Test
  void messagesByRefByPathAndByWildcardKeepOneOrder() {
    TestKit probe = b.probe();
    ActorRef ref = a.remote(b.front("selected", probe));
    List<Numbered> messages = Numbered.series(12, Numbered.LARGE, 100, 100, 100);
    for (Numbered message : messages) {
      switch ((int) message.number() % 3) {
        case 0 -> ref.tell(message, NOBODY);
        case 1 -> a.select(b, "/system/selected").tell(message, NOBODY);
        default -> a.select(b, "/system/selecte*").tell(message, NOBODY);
      }
    }
    assertThat(probe.receiveN(messages.size())).isEqualTo(messages);
  }

  @Test
  void messagesOfMixedSizesKeepTheirOrderForEachRecipient() {
    List<Numbered> messages =
        Numbered.series(
            40, 16, 70_001, 100, 256 * Numbered.KIB, 256 * Numbered.KIB + 1, 17, 1000, 4096);
    List<TestKit> probes = List.of(b.probe(), b.probe());
    messages.forEach(message -> probes.forEach(probe -> a.send(List.of(message), probe.getRef())));
    probes.forEach(probe -> assertThat(probe.receiveN(messages.size())).isEqualTo(messages));
    assertThat(sentOverLane()).isEqualTo(2L * messages.size());
  }

  @Test
  void aMessageOfNineMibArrivesWholeAndInItsPlace() {
    a.deliver(Numbered.series(3, 100, 9 * Numbered.MIB, 100), b);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLaneThatIsCutIsReplacedWithNoLossAndNoDuplicate(boolean atTheSender) {
    allowArtery();
    int before = a.channels().made();
    TestKit probe = b.probe();
    List<Numbered> messages = Numbered.series(30, 100, 100, 5000, 100, Numbered.LARGE);

    // Some messages are delivered and not acknowledged, and some are written and not delivered.
    a.channels().freeze();
    a.send(messages.subList(0, 3), probe.getRef());
    assertThat(probe.receiveN(3)).isEqualTo(messages.subList(0, 3));
    b.channels().freeze();
    a.send(messages.subList(3, 20), probe.getRef());
    eventually().until(() -> sentOverLane() > 3);
    (atTheSender ? a : b).channels().cut();
    (atTheSender ? b : a).channels().heal();
    a.send(messages.subList(20, 30), probe.getRef());

    assertThat(probe.receiveN(27)).isEqualTo(messages.subList(3, 30));
    assertThat(a.channels().made()).isGreaterThan(before);
    eventually().until(() -> a.queued() == 0);
  }
}
