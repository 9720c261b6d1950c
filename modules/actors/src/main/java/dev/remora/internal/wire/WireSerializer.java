package dev.remora.internal.wire;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import dev.remora.RdmaRequest;
import dev.remora.internal.model.NodeId;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.serialization.SerializerWithStringManifest;
import org.apache.pekko.serialization.jackson.JacksonObjectMapperProvider;

/**
 * Writes the messages to a manager as CBOR, under manifests that do not change when a class moves.
 */
public final class WireSerializer extends SerializerWithStringManifest {
  public static final int ID = 736_673;

  private static final Map<String, Class<?>> TYPES =
      Map.of(
          "envelope", Envelope.class,
          "run", RdmaRequest.Run.class,
          "submit", RdmaRequest.Submit.class,
          "poll", RdmaRequest.Poll.class);
  private static final Map<Class<?>, String> MANIFESTS =
      TYPES.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

  /** An envelope of any version, without its body. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  private record Header(
      int oldest, int newest, NodeId from, long to, boolean bySelection, boolean takesSelections) {}

  private final ObjectMapper mapper;

  /** Called by Pekko. */
  public WireSerializer(ExtendedActorSystem system) {
    mapper =
        JacksonObjectMapperProvider.get(system)
            .getOrCreate("remora-cbor", Optional.of(new CBORFactory()));
  }

  @Override
  public int identifier() {
    return ID;
  }

  @Override
  public String manifest(Object message) {
    return requireNonNull(MANIFESTS.get(message.getClass()));
  }

  @Override
  public byte[] toBinary(Object message) {
    try {
      return mapper.writeValueAsBytes(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    Class<?> type = TYPES.get(manifest);
    if (type == null) {
      throw new NotSerializableException(
          "this Remora has no message named " + manifest + "; upgrade it");
    }
    try {
      return type == Envelope.class ? readEnvelope(bytes) : mapper.readValue(bytes, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The manager must learn of a node that shares no version with it, whatever that node's bodies
   * look like.
   */
  private Envelope readEnvelope(byte[] bytes) throws IOException {
    try {
      return mapper.readValue(bytes, Envelope.class);
    } catch (IOException unreadable) {
      Header it = mapper.readValue(bytes, Header.class);
      if (Protocol.agree(it.oldest, it.newest).isPresent()) {
        throw unreadable;
      }
      return new Envelope(
          it.oldest,
          it.newest,
          it.from,
          it.to,
          new Wire.Unknown(),
          it.bySelection,
          it.takesSelections);
    }
  }
}
