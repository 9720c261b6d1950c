package dev.remora;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.model.Publication;
import java.io.Serializable;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/**
 * A handle to published bytes. Whoever holds it can {@linkplain Rdma#fetch fetch} and withdraw
 * them.
 *
 * <p>It is an immutable value, and works in any Jackson or Java-serialized message with no set-up.
 */
public final class RdmaPublication implements Serializable {
  final Publication publication;

  RdmaPublication(Publication publication) {
    this.publication = publication;
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static RdmaPublication fromBytes(byte[] bytes) {
    return new RdmaPublication(Publication.fromBytes(bytes));
  }

  /** About 70 bytes, whatever the size, that every later version of Remora can read. */
  @JsonValue
  public byte[] toBytes() {
    return publication.toBytes();
  }

  /** The size of the published bytes. */
  public long size() {
    return publication.size();
  }

  /** The node that has published them. */
  public Address publisher() {
    return publication.publisher().address();
  }

  private Object writeReplace() {
    return new SerialForm("publication", toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaPublication that && publication.equals(that.publication);
  }

  @Override
  public int hashCode() {
    return publication.hashCode();
  }

  /** Leaves out the key, so that a log gives nobody access. */
  @Override
  public String toString() {
    return publication.toString();
  }
}
