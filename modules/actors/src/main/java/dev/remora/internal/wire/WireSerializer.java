package dev.remora.internal.wire;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaRequest;
import dev.remora.internal.model.Cbor;
import dev.remora.internal.model.NodeId;
import java.io.NotSerializableException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.serialization.SerializerWithStringManifest;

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
  private record Header(
      int oldest, int newest, NodeId from, long to, boolean bySelection, boolean takesSelections) {}

  private final ExtendedActorSystem system;

  /** Called by Pekko. */
  public WireSerializer(ExtendedActorSystem system) {
    this.system = system;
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
    return Cbor.write(message, Adapter.toTyped(system));
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    Class<?> type = TYPES.get(manifest);
    if (type == null) {
      throw new NotSerializableException(
          "this Remora has no message named " + manifest + "; upgrade it");
    }
    return type == Envelope.class
        ? readEnvelope(bytes)
        : Cbor.read(bytes, type, Adapter.toTyped(system));
  }

  /**
   * The manager must learn of a node that shares no version with it, whatever that node's bodies
   * look like.
   */
  private static Envelope readEnvelope(byte[] bytes) {
    try {
      return Cbor.read(bytes, Envelope.class, null);
    } catch (UncheckedIOException unreadable) {
      Header it = Cbor.read(bytes, Header.class, null);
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
