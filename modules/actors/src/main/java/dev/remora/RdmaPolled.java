package dev.remora;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.model.FormatVersion;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The answer to a poll. Each polled ticket is in exactly one of its three parts. A value. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.NONE)
public final class RdmaPolled implements Serializable {
  private final Map<RdmaTicket, RdmaResult> results;
  private final List<RdmaTicket> pending;
  private final List<RdmaTicket> unknown;

  RdmaPolled(
      Map<RdmaTicket, RdmaResult> results, List<RdmaTicket> pending, List<RdmaTicket> unknown) {
    this.results = Collections.unmodifiableMap(new LinkedHashMap<>(results));
    this.pending = List.copyOf(pending);
    this.unknown = List.copyOf(unknown);
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static RdmaPolled fromForm(Form form) {
    FormatVersion.check("poll answer", form.v);
    Map<RdmaTicket, RdmaResult> results = new LinkedHashMap<>();
    form.results.forEach(entry -> results.put(entry.ticket, entry.result));
    return new RdmaPolled(results, form.pending, form.unknown);
  }

  @JsonValue
  Form toForm() {
    List<Ended> ended =
        results.entrySet().stream().map(it -> new Ended(it.getKey(), it.getValue())).toList();
    return new Form(FormatVersion.CURRENT, ended, pending, unknown);
  }

  /**
   * The operations that have ended. A result is forgotten once it is delivered, but a ticket that
   * was refused as {@code OVERLOADED} says so each time.
   */
  public Map<RdmaTicket, RdmaResult> results() {
    return results;
  }

  /** The tickets to poll again: their operation is running, or their node did not answer. */
  public List<RdmaTicket> pending() {
    return pending;
  }

  /** The tickets whose result was handed out before or has expired, or whose node is gone. */
  public List<RdmaTicket> unknown() {
    return unknown;
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaPolled fromBytes(byte[] bytes) {
    return ValueBytes.read(RdmaPolled.class, bytes);
  }

  /** Bytes that every later version of Remora can read. */
  public byte[] toBytes() {
    return ValueBytes.write(RdmaPolled.class, this);
  }

  private Object writeReplace() {
    return new SerialForm("polled", toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaPolled that
        && results.equals(that.results)
        && pending.equals(that.pending)
        && unknown.equals(that.unknown);
  }

  @Override
  public int hashCode() {
    return Objects.hash(results, pending, unknown);
  }

  @Override
  public String toString() {
    return "RdmaPolled(%d results, %d pending, %d unknown)"
        .formatted(results.size(), pending.size(), unknown.size());
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Form(int v, List<Ended> results, List<RdmaTicket> pending, List<RdmaTicket> unknown) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Ended(RdmaTicket ticket, RdmaResult result) {}
}
