package dev.remora;

import java.util.Optional;
import org.apache.pekko.annotation.DoNotInherit;
import org.jspecify.annotations.Nullable;

/** What Remora publishes on its node's event stream. Later versions may add kinds. */
@DoNotInherit
public interface RdmaEvent {
  /** A connection is ready. It is published again if the peer gives other user data. */
  final class Connected implements RdmaEvent {
    private final RdmaConnection connection;

    Connected(RdmaConnection connection) {
      this.connection = connection;
    }

    /** The connection, with the peer's user data. */
    public RdmaConnection connection() {
      return connection;
    }

    @Override
    public String toString() {
      return "Connected(" + connection + ")";
    }
  }

  /** A connection is gone. The next operation makes a new one, if the peer is still there. */
  final class Disconnected implements RdmaEvent {
    private final RdmaConnection connection;
    private final String message;

    Disconnected(RdmaConnection connection, String message) {
      this.connection = connection;
      this.message = message;
    }

    /** The connection that was. */
    public RdmaConnection connection() {
      return connection;
    }

    /** The cause, for people. Its wording may change. */
    public String message() {
      return message;
    }

    @Override
    public String toString() {
      return "Disconnected(" + connection + ": " + message + ")";
    }
  }

  /**
   * A fetch of this node, or a target of a broadcast from this node, has more bytes. It is
   * published a few times a second, and when all have come.
   */
  final class Progress implements RdmaEvent {
    private final @Nullable RdmaPublication publication;
    private final long tag;
    private final int target;
    private final long bytes;
    private final long size;

    Progress(@Nullable RdmaPublication publication, long tag, int target, long bytes, long size) {
      this.publication = publication;
      this.tag = tag;
      this.target = target;
      this.bytes = bytes;
      this.size = size;
    }

    /** What is being fetched; empty for a broadcast. */
    public Optional<RdmaPublication> publication() {
      return Optional.ofNullable(publication);
    }

    /** The broadcast's {@link RdmaOp#tag()}; zero for a fetch. */
    public long tag() {
      return tag;
    }

    /** The target's place in the broadcast's list; zero for a fetch. */
    public int target() {
      return target;
    }

    /** How many bytes have been checked and stored. */
    public long bytes() {
      return bytes;
    }

    /** How many there will be. */
    public long size() {
      return size;
    }

    @Override
    public String toString() {
      return "Progress(%d of %d bytes, %s)"
          .formatted(
              bytes,
              size,
              publication != null ? publication : "target " + target + " of tag " + tag);
    }
  }
}
