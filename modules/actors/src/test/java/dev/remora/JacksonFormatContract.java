package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.Golden;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.WireSerializer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.serialization.JavaSerializer;
import org.apache.pekko.serialization.Serialization;
import org.apache.pekko.serialization.SerializationExtension;
import org.apache.pekko.serialization.Serializers;
import org.apache.pekko.serialization.jackson.JacksonObjectMapperProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the types that {@code reference.conf} binds to their golden files. {@code NAME.cbor.txt}
 * has each sample as a message, and {@code NAME.json.txt} the public ones as fields of a user's
 * JSON. {@code NAME.bytes.txt} has each public class as its own bytes, and in Java serialization.
 * An entry is named by its serializer manifest and its case.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class JacksonFormatContract {
  /** Journals store it beside each message. */
  static final int SERIALIZER_ID = 736_672;

  private static final ObjectMapper CBOR = new CBORMapper();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** An application may make all its Jackson serializers strict. */
  protected final ActorSystem system =
      ActorSystem.create(
          "golden",
          ConfigFactory.load(
              ConfigFactory.parseString(
"""
pekko.serialization.jackson.deserialization-features.FAIL_ON_UNKNOWN_PROPERTIES = on
pekko.actor.allow-java-serialization = on
""")));

  private final Serialization serialization = SerializationExtension.get(system);
  private final ObjectMapper usersJson =
      JacksonObjectMapperProvider.get(system).getOrCreate("jackson-json", Optional.empty());
  private final String boundPrefix;
  private final Golden cbor;
  private final Golden json;
  private final Golden own;

  /** What a golden entry must be read as. */
  public record Sample(String label, Object value, String manifest) {
    public Sample(String label, Object value) {
      this(label, value, value.getClass().getName());
    }

    int serializerId() {
      return manifest.contains(".") ? SERIALIZER_ID : WireSerializer.ID;
    }

    @Override
    public String toString() {
      return manifest() + "/" + label;
    }
  }

  /** The files of that name must cover the bound types whose names start with the prefix. */
  protected JacksonFormatContract(String name, String boundPrefix) {
    this.boundPrefix = boundPrefix;
    cbor = new Golden(name + ".cbor.txt");
    json = new Golden(name + ".json.txt");
    own = new Golden(name + ".bytes.txt");
  }

  protected abstract List<Sample> samples();

  /** The entries that an earlier release wrote under another manifest. */
  protected List<Sample> migrated() {
    return List.of();
  }

  /** The concrete classes of a sealed type, or else the type. */
  protected static Stream<Class<?>> leavesOf(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(JacksonFormatContract::leavesOf)
        : Stream.of(type);
  }

  @AfterAll
  void stop() {
    system.terminate();
    system.getWhenTerminated().toCompletableFuture().join();
  }

  @Test
  void everyBoundTypeHasASample() throws ClassNotFoundException {
    List<Class<?>> bound = new ArrayList<>();
    for (String name :
        system.settings().config().getObject("pekko.actor.serialization-bindings").keySet()) {
      if (name.startsWith(boundPrefix)) {
        leavesOf(Class.forName(name)).forEach(bound::add);
      }
    }

    assertThat(samples()).<Class<?>>map(it -> it.value.getClass()).containsAll(bound);
    assertThat(bound).isNotEmpty();
  }

  @Test
  void everySampleHasAnEntry() throws Exception {
    List<String> missing = new ArrayList<>();
    for (Sample sample : samples()) {
      if (!cbor.names().contains(sample.toString())) {
        missing.add(
            sample + " " + HexFormat.of().formatHex(serialization.serialize(sample.value).get()));
      }
      if (isPublic(sample) && !json.names().contains(sample.toString())) {
        missing.add(sample + " " + usersJson.writeValueAsString(sample.value));
      }
    }

    for (Sample sample : oneOfEachClass()) {
      if (!own.names().contains(sample.toString())) {
        missing.add(sample + " " + HexFormat.of().formatHex(toBytes(sample.value)));
        missing.add(sample + "/java " + HexFormat.of().formatHex(javaWrite(sample.value)));
      }
    }

    assertThat(missing)
        .withFailMessage(
            "If these are new, add them to the golden files:%n%s", String.join("\n", missing))
        .isEmpty();
  }

  @Test
  void everyEntryIsStillRead() {
    assertThat(Stream.concat(samples().stream(), migrated().stream()))
        .map(Sample::toString)
        .containsAll(
            Stream.concat(cbor.names().stream(), json.names().stream())
                .filter(it -> it.startsWith(boundPrefix))
                .toList());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void goldenCborIsReadAndWritten(Sample sample) throws IOException {
    byte[] golden = cbor.bytes(sample.toString());
    var serializer = serialization.findSerializerFor(sample.value);

    assertSame(readMessage(golden, sample), sample);
    assertThat(serializer.identifier()).isEqualTo(sample.serializerId());
    assertThat(Serializers.manifestFor(serializer, sample.value)).isEqualTo(sample.manifest());
    assertThat(CBOR.readTree(serialization.serialize(sample.value).get()))
        .isEqualTo(CBOR.readTree(golden));
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("migrated")
  void entryOfAnEarlierManifestIsRead(Sample sample) {
    assertSame(readMessage(cbor.bytes(sample.toString()), sample), sample);
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("publicSamples")
  void goldenJsonIsReadAndWritten(Sample sample) throws IOException {
    String golden = json.text(sample.toString());

    assertSame(usersJson.readValue(golden, sample.value.getClass()), sample);
    assertThat(JSON.readTree(usersJson.writeValueAsString(sample.value)))
        .isEqualTo(JSON.readTree(golden));
  }

  @ParameterizedTest
  @MethodSource("objects")
  void laterFieldsAreIgnoredAtEveryLevel(Sample sample) throws IOException {
    JsonNode later = withLaterFields(CBOR.readTree(cbor.bytes(sample.toString())));
    assertSame(readMessage(CBOR.writeValueAsBytes(later), sample), sample);

    if (isPublic(sample)) {
      String text = withLaterFields(JSON.readTree(json.text(sample.toString()))).toString();
      assertSame(usersJson.readValue(text, sample.value.getClass()), sample);
    }
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("publicSamples")
  void comesBackFromItsBytesAndFromInsideAJavaSerializedMessage(Sample sample) throws Exception {
    assertSame(fromBytes(sample, toBytes(sample.value)), sample);
    assertSame(((List<?>) javaRead(javaWrite(List.of(sample.value)))).getFirst(), sample);
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("oneOfEachClass")
  void goldenBytesAreRead(Sample sample) throws Exception {
    assertSame(fromBytes(sample, own.bytes(sample.toString())), sample);
    assertSame(javaRead(own.bytes(sample + "/java")), sample);
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("oneOfEachClass")
  void bytesThatWereCutOrChangedAreRefused(Sample sample) throws Exception {
    byte[] whole = toBytes(sample.value);
    for (int at = 0; at < whole.length; at++) {
      byte[] changed = whole.clone();
      changed[at] ^= 1;
      for (byte[] damaged : List.of(changed, Arrays.copyOf(whole, at))) {
        assertThatThrownBy(() -> fromBytes(sample, damaged))
            .cause()
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("toBytes() wrote");
      }
    }
  }

  List<Sample> oneOfEachClass() {
    Set<Class<?>> seen = new HashSet<>();
    return publicSamples().stream().filter(it -> seen.add(it.value.getClass())).toList();
  }

  private static byte[] toBytes(Object value) throws ReflectiveOperationException {
    return (byte[]) value.getClass().getNestHost().getMethod("toBytes").invoke(value);
  }

  private static Object fromBytes(Sample sample, byte[] bytes) throws ReflectiveOperationException {
    return sample
        .value
        .getClass()
        .getNestHost()
        .getMethod("fromBytes", byte[].class)
        .invoke(null, (Object) bytes);
  }

  private byte[] javaWrite(Object value) {
    return new JavaSerializer((ExtendedActorSystem) system).toBinary(value);
  }

  private Object javaRead(byte[] bytes) {
    return new JavaSerializer((ExtendedActorSystem) system).fromBinary(bytes);
  }

  /** A buffer or a publication is one binary value, whose later fields are inside it. */
  List<Sample> objects() {
    return samples().stream()
        .filter(it -> !(it.value instanceof RdmaBuffer || it.value instanceof RdmaPublication))
        .toList();
  }

  List<Sample> publicSamples() {
    return samples().stream().filter(JacksonFormatContract::isPublic).toList();
  }

  private static boolean isPublic(Sample sample) {
    return !(sample.value instanceof RdmaRequest)
        && !sample.value.getClass().getName().contains(".internal.");
  }

  private Object readMessage(byte[] bytes, Sample sample) {
    return serialization.deserialize(bytes, sample.serializerId(), sample.manifest()).get();
  }

  private static void assertSame(Object read, Sample sample) {
    if (sample.value instanceof Envelope) {
      // Its records compare their arrays by identity.
      assertThat(read)
          .usingRecursiveComparison()
          .withStrictTypeChecking()
          .withEqualsForType(Object::equals, NodeId.class)
          .withEqualsForType(Object::equals, RdmaPolled.class)
          .isEqualTo(sample.value);
    } else {
      assertThat(read).hasSameClassAs(sample.value).isEqualTo(sample.value);
    }
  }

  private static JsonNode withLaterFields(JsonNode node) {
    node.forEach(JacksonFormatContract::withLaterFields);
    if (node instanceof ObjectNode object) {
      ObjectNode known = object.deepCopy();
      object.removeAll().putObject("laterInFront").putArray("v").add(2);
      object.setAll(known);
      object.put("laterBehind", 1);
    }
    return node;
  }
}
