package dev.remora;

import dev.remora.internal.model.Connection;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * One connection, at one moment. It carries operations one way, so two nodes have two for each path
 * between them.
 */
public final class RdmaConnection {
  private final Connection connection;

  private final int path;
  private final String route;
  private final long bytes;

  RdmaConnection(Connection connection, int path, String route, long bytes) {
    this.connection = connection;
    this.path = path;
    this.route = route;
    this.bytes = bytes;
  }

  /** The other node. */
  public Address peer() {
    return connection.peer();
  }

  /** True if it carries this node's operations, and false if the peer's. */
  public boolean isOutbound() {
    return connection.outbound();
  }

  /** The transport's name. */
  public String transport() {
    return connection.transport();
  }

  /**
   * The state of this node's queue pair, by its name in verbs: {@code RTS} when it works, {@code
   * ERR} when it is broken, and {@code INIT} or {@code RTR} on the way there.
   */
  public String state() {
    return connection.state();
  }

  /** The path's number: zero, or higher for the further paths to a peer that has several. */
  public int path() {
    return path;
  }

  /**
   * The addresses or NICs of an outbound connection, for people; empty if there are none. Its
   * wording may change.
   */
  public String route() {
    return route;
  }

  /**
   * The bytes that this node's transfers have moved over an outbound path, apart from small ones
   * that their callers' threads have run. It is no part of {@link #equals}.
   */
  public long bytes() {
    return bytes;
  }

  /** What the peer gave to its own {@link Rdma#connect}; empty if it gave nothing. */
  public ByteString userData() {
    return connection.userData();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaConnection that
        && connection.equals(that.connection)
        && path == that.path;
  }

  @Override
  public int hashCode() {
    return 31 * connection.hashCode() + path;
  }

  @Override
  public String toString() {
    return "RdmaConnection(%s %s over %s, %s%s)"
        .formatted(
            isOutbound() ? "to" : "from",
            peer(),
            transport(),
            path == 0 ? "" : "path " + path + ", ",
            state());
  }
}
