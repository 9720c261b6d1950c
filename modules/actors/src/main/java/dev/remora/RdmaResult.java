package dev.remora;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How an operation ended. Each gets exactly one, soon after its timeout at the latest. */
@JsonSerialize(converter = ResultForm.Writer.class)
@JsonDeserialize(converter = ResultForm.Reader.class)
public sealed interface RdmaResult {
  /** The operation's {@link RdmaOp#tag()}. */
  long tag();

  /** The bytes are in the target's memory, and any later get sees them. */
  final class Completed implements RdmaResult {
    private final long tag;
    private final long bytes;
    private final String transport;

    Completed(long tag, long bytes, String transport) {
      this.tag = tag;
      this.bytes = bytes;
      this.transport = transport;
    }

    @Override
    public long tag() {
      return tag;
    }

    /** How many bytes were moved. */
    public long bytes() {
      return bytes;
    }

    /** The transport's name, or {@code local} when both ends were on one node. */
    public String transport() {
      return transport;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Completed that
          && tag == that.tag
          && bytes == that.bytes
          && transport.equals(that.transport);
    }

    @Override
    public int hashCode() {
      return Objects.hash(tag, bytes, transport);
    }

    @Override
    public String toString() {
      return "Completed(" + bytes + " bytes over " + transport + ", tag " + tag + ")";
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

    Failed(long tag, Reason reason, Outcome outcome, String message) {
      this.tag = tag;
      this.reason = reason;
      this.outcome = outcome;
      this.message = message;
    }

    @Override
    public long tag() {
      return tag;
    }

    /** The kind of failure, for programs. */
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

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Failed that
          && tag == that.tag
          && reason == that.reason
          && outcome == that.outcome
          && message.equals(that.message);
    }

    @Override
    public int hashCode() {
      return Objects.hash(tag, reason, outcome, message);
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
    /** A handle's memory is gone: released, or its node has restarted or left the cluster. */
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
