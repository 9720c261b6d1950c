package dev.remora;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.model.FormatVersion;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Ticket;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Stands for a submitted operation until its result is polled, from any node. A value. */
public final class RdmaTicket implements Serializable {
  private final Ticket ticket;

  RdmaTicket(Ticket ticket) {
    this.ticket = ticket;
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static RdmaTicket fromForm(Form form) {
    FormatVersion.check("ticket", form.v);
    return new RdmaTicket(new Ticket(requireNonNull(form.issuer, "issuer"), form.number, form.tag));
  }

  @JsonValue
  Form toForm() {
    return new Form(FormatVersion.CURRENT, ticket.issuer(), ticket.number(), ticket.tag());
  }

  /** The operation's {@link RdmaOp#tag()}. */
  public long tag() {
    return ticket.tag();
  }

  Ticket ticket() {
    return ticket;
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaTicket fromBytes(byte[] bytes) {
    return ValueBytes.read(RdmaTicket.class, bytes);
  }

  /** Bytes that every later version of Remora can read. */
  public byte[] toBytes() {
    return ValueBytes.write(RdmaTicket.class, this);
  }

  private Object writeReplace() {
    return new SerialForm("ticket", toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaTicket that && ticket.equals(that.ticket);
  }

  @Override
  public int hashCode() {
    return ticket.hashCode();
  }

  @Override
  public String toString() {
    return "RdmaTicket(" + ticket.number() + " of " + ticket.issuer() + ", tag " + tag() + ")";
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Form(int v, NodeId issuer, long number, long tag) {}
}
