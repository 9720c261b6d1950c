package dev.remora.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.serialization.SerializationExtension;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Nodes and clients of one version of the protocol must understand each other. No message is sent
 * here.
 */
class ProtocolTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectMapper CBOR = new CBORMapper();

  private static ActorSystem<Void> system;

  @BeforeAll
  static void start() {
    system =
        ActorSystem.create(
            Behaviors.empty(), "test", Configuration.of(Map.of(), null).ofClient("127.0.0.1"));
  }

  @AfterAll
  static void stop() {
    system.terminate();
    system.getWhenTerminated().toCompletableFuture().join();
  }

  static Stream<Class<?>> messages() {
    return Stream.of(Protocol.class.getClasses())
        .filter(it -> it.isRecord() && Protocol.Message.class.isAssignableFrom(it));
  }

  @ParameterizedTest
  @MethodSource("messages")
  void aMessageKeepsItsGoldenFieldsAndIgnoresANewerOne(Class<?> type) throws IOException {
    ObjectNode golden = golden(type);

    Object message = read(type, golden.deepCopy().put("newer", 1));

    byte[] written = SerializationExtension.get(system).serialize(message).get();
    assertThat(CBOR.readTree(written).toString()).isEqualTo(golden.toString());
  }

  @Test
  void aNewerKindOfRefusalKeepsItsMessage() throws IOException {
    assertThat(read(Protocol.Refused.class, golden(Protocol.Refused.class).put("kind", "NEWER")))
        .isEqualTo(new Protocol.Refused(Problem.Kind.OTHER, "why"));
  }

  @Test
  void theFirstReleasesGreetingsAreReadAsAnotherVersion() throws IOException {
    var locate =
        (Protocol.Locate)
            read(Protocol.Locate.class, golden(Protocol.Locate.class).without("version"));
    var located =
        (Protocol.Located)
            read(Protocol.Located.class, golden(Protocol.Located.class).without("version"));

    assertThat(List.of(locate.version(), located.version())).doesNotContain(Protocol.VERSION);
  }

  @Test
  void noGoldenMessageIsGone() throws IOException {
    assertThat(golden().fieldNames())
        .toIterable()
        .isSubsetOf(messages().map(Class::getSimpleName).toList());
  }

  private static ObjectNode golden(Class<?> type) throws IOException {
    return (ObjectNode) golden().required(type.getSimpleName());
  }

  private static JsonNode golden() throws IOException {
    try (var in = ProtocolTest.class.getResourceAsStream("/golden/protocol.json")) {
      return JSON.readTree(in);
    }
  }

  private static Object read(Class<?> type, ObjectNode fields) throws IOException {
    var serialization = SerializationExtension.get(system);
    String manifest = "dev.remora.internal.endpoint.Protocol$" + type.getSimpleName();
    return serialization
        .deserialize(
            CBOR.writeValueAsBytes(fields),
            serialization.serializerFor(type).identifier(),
            manifest)
        .get();
  }
}
