package dev.remora;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.model.FileId;
import dev.remora.internal.model.FormatVersion;
import dev.remora.internal.model.NodeId;
import java.io.Serializable;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/**
 * A handle to a file that a node has {@linkplain Rdma#offerFile offered}. Whoever holds it can
 * download the file, and withdraw the offer.
 *
 * <p>It is an immutable value, and works in any Jackson or Java-serialized message with no set-up.
 */
public final class RdmaFile implements Serializable {
  private final FileId id;

  RdmaFile(FileId id) {
    this.id = id;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static RdmaFile fromForm(Form form) {
    FormatVersion.check("file", form.v);
    return new RdmaFile(new FileId(form.owner, form.number, form.size));
  }

  @JsonValue
  Form toForm() {
    return new Form(FormatVersion.CURRENT, id.owner(), id.number(), id.size());
  }

  /** The size in bytes. */
  public long size() {
    return id.size();
  }

  /** The node that has the file. */
  public Address owner() {
    return id.owner().address();
  }

  FileId id() {
    return id;
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaFile fromBytes(byte[] bytes) {
    return ValueBytes.read(RdmaFile.class, bytes);
  }

  /** Bytes that every later version of Remora can read. */
  public byte[] toBytes() {
    return ValueBytes.write(RdmaFile.class, this);
  }

  private Object writeReplace() {
    return new SerialForm("file", toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaFile that && id.equals(that.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  /** Leaves out the offer's number, so that a log gives nobody access. */
  @Override
  public String toString() {
    return id.toString();
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Form(int v, NodeId owner, long number, long size) {}
}
