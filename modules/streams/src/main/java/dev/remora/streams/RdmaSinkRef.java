package dev.remora.streams;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.streams.Ends;
import java.io.Serializable;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * A reference to a sink of bytes on any node, for one use.
 *
 * <p>It is an immutable value, and works as a message or inside any Jackson or Java-serialized
 * message with no set-up.
 */
public final class RdmaSinkRef implements Serializable {
  private final String origin;

  RdmaSinkRef(String origin) {
    this.origin = origin;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static RdmaSinkRef fromForm(RefForm form) {
    return new RdmaSinkRef(form.originOf(RefForm.SINK));
  }

  @JsonValue
  RefForm toForm() {
    return RefForm.of(RefForm.SINK, origin);
  }

  /**
   * The sink. Its stage completes when the other node has every element, which it may not have
   * processed yet, or has cancelled without a failure. It fails with the upstream's own failure, or
   * with a {@code RemoteStreamRefActorTerminatedException} if the other end fails or is lost, or
   * the ref has been used before. After a failure, any or all of the elements may have arrived.
   */
  public Sink<ByteString, CompletionStage<Done>> getSink() {
    return Ends.senderTo(origin);
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaSinkRef fromBytes(byte[] bytes) {
    return fromForm(RefForm.fromBytes(bytes));
  }

  /** Bytes that every later version of Remora can read. */
  public byte[] toBytes() {
    return toForm().toBytes();
  }

  private Object writeReplace() {
    return new SerialRef(RefForm.SINK, toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaSinkRef that && origin.equals(that.origin);
  }

  @Override
  public int hashCode() {
    return origin.hashCode();
  }

  @Override
  public String toString() {
    return "RdmaSinkRef(" + origin + ")";
  }
}
