package dev.remora;

import dev.remora.internal.model.Connection;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** One connection, at one moment. It carries operations one way, so two nodes have up to two. */
public final class RdmaConnection {
  private final Connection connection;

  RdmaConnection(Connection connection) {
    this.connection = connection;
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

  /** What the peer gave to its own {@link Rdma#connect}; empty if it gave nothing. */
  public ByteString userData() {
    return connection.userData();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaConnection that && connection.equals(that.connection);
  }

  @Override
  public int hashCode() {
    return connection.hashCode();
  }

  @Override
  public String toString() {
    return "RdmaConnection(%s %s over %s, %s)"
        .formatted(isOutbound() ? "to" : "from", peer(), transport(), state());
  }
}
