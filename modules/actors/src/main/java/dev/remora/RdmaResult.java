package dev.remora;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How an operation ended. Each gets exactly one, soon after its timeout at the latest. */
@JsonSerialize(converter = ResultForm.Writer.class)
@JsonDeserialize(converter = ResultForm.Reader.class)
public sealed interface RdmaResult extends Serializable {
  /** The operation's {@link RdmaOp#tag()}. */
  long tag();

  /**
   * The result of each part of a batch, step of a sequence or target of a broadcast, in their
   * order; else empty. A step that never ran has failed as {@code NOT_APPLIED}. A result that goes
   * to another node leaves them out if they are larger than {@code remora.limits.forwarded-size}.
   */
  List<RdmaResult> parts();

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  static RdmaResult fromBytes(byte[] bytes) {
    return ValueBytes.read(RdmaResult.class, bytes);
  }

  /** Bytes that every later version of Remora can read. */
  default byte[] toBytes() {
    return ValueBytes.write(RdmaResult.class, this);
  }

  /** The bytes are in the target's memory, and any later get sees them. */
  final class Completed implements RdmaResult {
    private final long tag;
    private final long bytes;
    private final String transport;
    private final long previous;
    private final List<RdmaResult> parts;

    private final boolean staged;

    Completed(
        long tag,
        long bytes,
        String transport,
        long previous,
        List<RdmaResult> parts,
        boolean staged) {
      this.tag = tag;
      this.bytes = bytes;
      this.transport = transport;
      this.previous = previous;
      this.parts = parts;
      this.staged = staged;
    }

    @Override
    public long tag() {
      return tag;
    }

    @Override
    public List<RdmaResult> parts() {
      return parts;
    }

    /** What the word held before an atomic; zero for any other operation. */
    public long previous() {
      return previous;
    }

    /** How many bytes were moved, by all parts together. */
    public long bytes() {
      return bytes;
    }

    /**
     * The transport's name, or {@code local} when both ends were on one node, or {@code mixed} when
     * the parts differ.
     */
    public String transport() {
      return transport;
    }

    /**
     * Whether GPU memory, of any part, went through host memory on its way to another node or an
     * inbox.
     */
    public boolean isStaged() {
      return staged;
    }

    private Object writeReplace() {
      return new SerialForm("result", toBytes());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Completed that
          && tag == that.tag
          && bytes == that.bytes
          && transport.equals(that.transport)
          && previous == that.previous
          && staged == that.staged
          && parts.equals(that.parts);
    }

    @Override
    public int hashCode() {
      return Objects.hash(tag, bytes, transport, previous, parts, staged);
    }

    @Override
    public String toString() {
      return "Completed("
          + bytes
          + " bytes over "
          + transport
          + (staged ? ", staged" : "")
          + ", tag "
          + tag
          + ")";
    }
  }

  /**
   * The operation failed. If the submitting node ran it, that node's end is never touched again.
   */
  final class Failed implements RdmaResult {
    private final long tag;
    private final Reason reason;
    private final Outcome outcome;
    private final String message;
    private final List<RdmaResult> parts;

    Failed(long tag, Reason reason, Outcome outcome, String message, List<RdmaResult> parts) {
      this.tag = tag;
      this.reason = reason;
      this.outcome = outcome;
      this.message = message;
      this.parts = parts;
    }

    @Override
    public long tag() {
      return tag;
    }

    @Override
    public List<RdmaResult> parts() {
      return parts;
    }

    /** The kind of failure, for programs. A batch or sequence has that of its first failed part. */
    public Reason reason() {
      return reason;
    }

    /** What is known of the target. */
    public Outcome outcome() {
      return outcome;
    }

    /** The cause, for people. Its wording may change. */
    public String message() {
      return message;
    }

    private Object writeReplace() {
      return new SerialForm("result", toBytes());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Failed that
          && tag == that.tag
          && reason == that.reason
          && outcome == that.outcome
          && message.equals(that.message)
          && parts.equals(that.parts);
    }

    @Override
    public int hashCode() {
      return Objects.hash(tag, reason, outcome, message, parts);
    }

    @Override
    public String toString() {
      return "Failed(" + reason + ", " + outcome + ", tag " + tag + ": " + message + ")";
    }
  }

  /** Why an operation failed. Later versions may add reasons, so give a switch a default. */
  enum Reason {
    /** The request makes no sense, and would fail again. */
    INVALID,
    /**
     * A handle's memory or inbox is gone: released, closed, or its node has restarted or left the
     * cluster.
     */
    STALE_HANDLE,
    /** A handle does not allow that range or access. */
    ACCESS_DENIED,
    /** No connection to the other node could be made. */
    UNREACHABLE,
    /** The operation's time ran out. */
    TIMEOUT,
    /** A limit on waiting work was reached. */
    OVERLOADED,
    /** Memory could not be allocated or pinned. */
    OUT_OF_MEMORY,
    /** This machine or transport cannot do that. */
    UNSUPPORTED,
    /** The connection or the device failed. */
    TRANSPORT_ERROR,
    /** The node that had to run the operation is shutting down. */
    SHUT_DOWN
  }

  /** What a failed operation did to its target. */
  enum Outcome {
    /** Nothing changed, and nothing will. */
    NOT_APPLIED,
    /** Any part of the target range may have changed. A far end may still change. */
    UNKNOWN
  }
}
