package dev.remora.internal.shm;

import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.Bell;
import dev.remora.internal.shm.control.Identity;
import dev.remora.internal.shm.control.Offer;
import dev.remora.internal.shm.ring.ChannelAnswer;
import dev.remora.internal.shm.ring.ChannelOffer;
import dev.remora.internal.transport.Golden;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class GoldenHandshakesTest {
  private static final Golden GOLDEN = new Golden("shm.txt");
  private static final Identity PROCESS = new Identity(new UUID(1, 2), 3, 4, new UUID(5, 6), 7, 8);
  private static final Offer OFFER = new Offer(PROCESS, 9);
  private static final Answer ANSWER = new Answer(PROCESS, 9, 10, 11);
  private static final Bell.Address BELL = new Bell.Address(12, 13, 14);

  @Test
  void aPeersHandshakeIsReadAndWritten() {
    GOLDEN.assertHolds("offer", OFFER, Offer::fromBytes, Offer::toBytes);
    GOLDEN.assertHolds("answer", ANSWER, Answer::fromBytes, Answer::toBytes);
  }

  @Test
  void aChannelsHandshakeIsReadAndWritten() {
    var answer = new ChannelAnswer(PROCESS, 9, BELL, 15, new UUID(16, 17));

    GOLDEN.assertHolds(
        "channel-offer",
        new ChannelOffer(OFFER, BELL),
        ChannelOffer::fromBytes,
        ChannelOffer::toBytes);
    GOLDEN.assertHolds("channel-answer", answer, ChannelAnswer::fromBytes, ChannelAnswer::toBytes);
  }
}
