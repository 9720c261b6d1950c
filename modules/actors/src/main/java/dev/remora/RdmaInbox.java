package dev.remora;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.model.FormatVersion;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import java.io.Serializable;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/**
 * A handle to an inbox, on any node. Whoever holds it can send to that inbox. It is an immutable
 * value, and works in any Jackson or Java-serialized message with no set-up.
 */
public final class RdmaInbox implements Serializable {
  private final InboxId id;

  RdmaInbox(InboxId id) {
    this.id = id;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static RdmaInbox fromForm(Form form) {
    FormatVersion.check("inbox", form.v);
    return new RdmaInbox(new InboxId(form.owner, form.number, form.maxMessageSize));
  }

  @JsonValue
  Form toForm() {
    return new Form(FormatVersion.CURRENT, id.owner(), id.number(), id.maxMessageBytes());
  }

  /** The node that has the inbox. */
  public Address owner() {
    return id.owner().address();
  }

  /** The most bytes that a send may have. */
  public int maxMessageSize() {
    return id.maxMessageBytes();
  }

  InboxId id() {
    return id;
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaInbox fromBytes(byte[] bytes) {
    return ValueBytes.read(RdmaInbox.class, bytes);
  }

  /** Bytes that every later version of Remora can read. */
  public byte[] toBytes() {
    return ValueBytes.write(RdmaInbox.class, this);
  }

  private Object writeReplace() {
    return new SerialForm("inbox", toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaInbox that && id.equals(that.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  /** Leaves out the inbox's number, so that a log gives nobody access. */
  @Override
  public String toString() {
    return id.toString();
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Form(int v, NodeId owner, long number, int maxMessageSize) {}
}
