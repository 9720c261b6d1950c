package dev.remora.streams;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.streams.Ends;
import java.io.Serializable;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * A reference to a source of bytes on any node, for one use.
 *
 * <p>It is an immutable value, and works as a message or inside any Jackson or Java-serialized
 * message with no set-up.
 */
public final class RdmaSourceRef implements Serializable {
  private final String origin;

  RdmaSourceRef(String origin) {
    this.origin = origin;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static RdmaSourceRef fromForm(RefForm form) {
    return new RdmaSourceRef(form.originOf(RefForm.SOURCE));
  }

  @JsonValue
  RefForm toForm() {
    return RefForm.of(RefForm.SOURCE, origin);
  }

  /**
   * The elements, and after the last of them the completion or failure. It fails with an {@code
   * RdmaException} if a transfer does, and with a {@code RemoteStreamRefActorTerminatedException}
   * if the other end fails or is lost, or the ref has been used before.
   */
  public Source<ByteString, NotUsed> getSource() {
    return Ends.receiverFrom(origin);
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaSourceRef fromBytes(byte[] bytes) {
    return fromForm(RefForm.fromBytes(bytes));
  }

  /** Bytes that every later version of Remora can read. */
  public byte[] toBytes() {
    return toForm().toBytes();
  }

  private Object writeReplace() {
    return new SerialRef(RefForm.SOURCE, toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaSourceRef that && origin.equals(that.origin);
  }

  @Override
  public int hashCode() {
    return origin.hashCode();
  }

  @Override
  public String toString() {
    return "RdmaSourceRef(" + origin + ")";
  }
}
