package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Ticket;
import dev.remora.internal.transport.memory.GrantRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.SerializationExtension;
import org.apache.pekko.serialization.Serializers;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Remora's values as messages, and inside users' own. */
class SerializationTest {
  static final NodeId OWNER = new NodeId(new Address("pekko", "shop", "[::1]", 65_000), -7);
  static final RdmaBuffer BUFFER =
      new RdmaBuffer(
          new Handle(OWNER, new GrantRef(3, -2, 1L << 50, -9, 6L << 30, true), 16, 5L << 30));
  static final RdmaOp.Put PUT =
      RdmaOp.put(BUFFER.slice(1, 2), BUFFER)
          .withTag(Long.MIN_VALUE)
          .withTimeout(Duration.ofNanos(5));
  static final RdmaResult.Completed COMPLETED =
      new RdmaResult.Completed(1, 2, "shm", -3, List.of(), false);
  static final RdmaResult.Failed FAILED =
      new RdmaResult.Failed(
          1, RdmaResult.Reason.TIMEOUT, RdmaResult.Outcome.UNKNOWN, "\"é\"\n", List.of(COMPLETED));
  static final RdmaInbox INBOX = new RdmaInbox(new InboxId(OWNER, 9, 100));
  static final RdmaTicket TICKET = new RdmaTicket(new Ticket(OWNER, 5, 6));
  static final RdmaPolled POLLED =
      new RdmaPolled(Map.of(TICKET, FAILED), List.of(TICKET), List.of());

  private static final ActorTestKit KIT =
      ActorTestKit.create(
          ConfigFactory.parseString(
              """
              pekko.actor.serialization-bindings {
                "dev.remora.SerializationTest$Json" = jackson-json
                "dev.remora.SerializationTest$Cbor" = jackson-cbor
              }
              """));

  record Fields(
      RdmaBuffer buffer,
      List<RdmaOp> ops,
      RdmaOp.Put put,
      List<RdmaResult> results,
      RdmaResult.Completed completed,
      RdmaResult.Failed failed,
      Optional<RdmaTicket> ticket,
      RdmaPolled polled) {}

  record Json(Fields fields) {}

  record Cbor(Fields fields) {}

  @AfterAll
  static void stop() {
    KIT.shutdownTestKit();
  }

  static Stream<Object> messages() {
    List<RdmaOp> ops =
        List.of(
            PUT,
            RdmaOp.get(BUFFER, BUFFER),
            RdmaOp.copy(BUFFER, BUFFER),
            PUT.notifying(INBOX, 0),
            RdmaOp.put(List.of(BUFFER, BUFFER), BUFFER).notifying(INBOX, -1),
            RdmaOp.put(List.of(), BUFFER),
            RdmaOp.get(BUFFER, List.of(BUFFER)),
            RdmaOp.getRows(BUFFER, new long[] {1, 1L << 40}, 3, BUFFER),
            RdmaOp.getRows(BUFFER, new long[0], 0, BUFFER, new long[0]),
            RdmaOp.fetchAdd(BUFFER, -1),
            RdmaOp.compareSwap(BUFFER, 0, Long.MIN_VALUE),
            RdmaOp.send(BUFFER, INBOX),
            RdmaOp.send(BUFFER, INBOX).withImmediate(0),
            RdmaOp.signal(INBOX, 0),
            RdmaOp.awaitArrivals(INBOX, 3),
            RdmaOp.sequence(List.of(RdmaOp.batch(List.of()), PUT)));
    var fields =
        new Fields(
            BUFFER,
            ops,
            PUT,
            List.of(COMPLETED, FAILED),
            COMPLETED,
            FAILED,
            Optional.of(TICKET),
            POLLED);
    return Stream.of(
        new Json(fields),
        new Cbor(fields),
        BUFFER,
        INBOX,
        RdmaOp.batch(ops),
        RdmaOp.signal(INBOX, 1),
        PUT,
        COMPLETED,
        FAILED,
        TICKET,
        POLLED,
        RdmaManager.run(PUT, KIT.<RdmaResult>createTestProbe().ref()),
        RdmaManager.submit(PUT, KIT.<RdmaTicket>createTestProbe().ref()),
        RdmaManager.poll(List.of(TICKET), KIT.<RdmaPolled>createTestProbe().ref()));
  }

  @ParameterizedTest
  @MethodSource("messages")
  void comesBackEqual(Object message) {
    Serialization serialization = SerializationExtension.get(KIT.system());
    var serializer = serialization.findSerializerFor(message);
    Object copy =
        serialization
            .deserialize(
                serialization.serialize(message).get(),
                serializer.identifier(),
                Serializers.manifestFor(serializer, message))
            .get();
    assertThat(copy).isNotSameAs(message).isEqualTo(message).hasSameHashCodeAs(message);
  }
}
