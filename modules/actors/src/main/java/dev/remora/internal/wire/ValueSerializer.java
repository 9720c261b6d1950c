package dev.remora.internal.wire;

import dev.remora.RdmaRequest;
import dev.remora.internal.model.Cbor;
import java.io.NotSerializableException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.serialization.SerializationExtension;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/**
 * Writes the values that {@code reference.conf} binds to {@code remora-cbor}, with their class
 * names as manifests.
 */
public final class ValueSerializer extends SerializerWithStringManifest {
  /** Journals store it beside each value. */
  public static final int ID = 736_672;

  /** Release 0.1.0 wrote the messages to a manager with this serializer too. */
  private static final Map<String, Class<?>> FIRST_REQUESTS =
      Map.of(
          "dev.remora.internal.value.Request$Run", RdmaRequest.Run.class,
          "dev.remora.internal.value.Request$Submit", RdmaRequest.Submit.class,
          "dev.remora.internal.value.Request$Poll", RdmaRequest.Poll.class);

  private final ExtendedActorSystem system;
  private final Map<String, Class<?>> types = new ConcurrentHashMap<>();

  /** Called by Pekko. */
  public ValueSerializer(ExtendedActorSystem system) {
    this.system = system;
  }

  @Override
  public int identifier() {
    return ID;
  }

  @Override
  public String manifest(Object value) {
    return value.getClass().getName();
  }

  @Override
  public byte[] toBinary(Object value) {
    return Cbor.write(value, null);
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    if (manifest.equals(Envelope.class.getName())) {
      throw Protocol.mismatch("a node that runs Remora 0.1.0", 1, 1);
    }
    Class<?> type = FIRST_REQUESTS.getOrDefault(manifest, types.get(manifest));
    if (type == null) {
      type = boundClass(manifest);
      types.put(manifest, type);
    }
    return Cbor.read(Compression.undo(bytes), type, Adapter.toTyped(system));
  }

  /** A manifest comes from outside, so it may name only the classes that this serializer writes. */
  private Class<?> boundClass(String name) throws NotSerializableException {
    try {
      Class<?> type = Class.forName(name, false, system.dynamicAccess().classLoader());
      if (name.startsWith("dev.remora.")
          && SerializationExtension.get(system).serializerFor(type).identifier() == ID) {
        return type;
      }
    } catch (ClassNotFoundException _) {
      // Refused below, in the same words.
    }
    throw new NotSerializableException(
        "this Remora has no value named " + name + "; upgrade it, or add the module that has it");
  }
}
