package dev.remora.internal.model;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads Remora's values and messages. The mapper is Remora's own, so that it needs no
 * module of Pekko's, and an application's settings do not change the format. Thread-safe.
 */
public final class Cbor {
  private static final ObjectMapper MAPPER =
      CBORMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .addModule(
              new SimpleModule()
                  .addSerializer(ActorRef.class, new RefWriter())
                  .addDeserializer(ActorRef.class, new RefReader()))
          .build();

  private Cbor() {}

  /** Makes the mapper, which the first message would otherwise wait for. */
  public static void load() {}

  /** Only a value with actor refs needs a {@code system}. */
  public static byte[] write(Object value, @Nullable ActorSystem<?> system) {
    try {
      return MAPPER.writer().withAttribute(ActorSystem.class, system).writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Only a value with actor refs needs a {@code system}. */
  public static <T> T read(byte[] bytes, Class<T> type, @Nullable ActorSystem<?> system) {
    try {
      return MAPPER.readerFor(type).withAttribute(ActorSystem.class, system).readValue(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class RefWriter extends JsonSerializer<Object> {
    @Override
    public void serialize(Object ref, JsonGenerator out, SerializerProvider context)
        throws IOException {
      var system = (ActorSystem<?>) context.getAttribute(ActorSystem.class);
      out.writeString(ActorRefResolver.get(system).toSerializationFormat((ActorRef<?>) ref));
    }
  }

  private static final class RefReader extends JsonDeserializer<ActorRef<?>> {
    @Override
    public ActorRef<?> deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      var system = (ActorSystem<?>) context.getAttribute(ActorSystem.class);
      return ActorRefResolver.get(system).resolveActorRef(context.readValue(in, String.class));
    }
  }
}
