package dev.remora.internal.node;

import dev.remora.RdmaConnection;
import dev.remora.internal.peer.Peer;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.Wire;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code connect}: finds out which incarnation has an address, and brings it the user's
 * data. It lives inside the manager.
 */
final class Introductions {
  private static final int MAX_USER_DATA = 1024;

  private final Node node;
  private final Mailbox mailbox;
  private final Peers peers;
  private final Map<Long, CompletableFuture<RdmaConnection>> open = new HashMap<>();
  private long lastId;

  Introductions(Node node, Mailbox mailbox, Peers peers) {
    this.node = node;
    this.mailbox = mailbox;
    this.peers = peers;
  }

  CompletableFuture<RdmaConnection> connect(Address address, @Nullable ByteString userData) {
    NodeId anyone = new NodeId(address, Envelope.ANY_INCARNATION);
    if (userData != null && userData.size() > MAX_USER_DATA) {
      throw new TransportException(
          Fault.INVALID,
          "user data may have %d bytes, but this has %d".formatted(MAX_USER_DATA, userData.size()));
    }
    if (address.equals(node.id().address())) {
      throw new TransportException(
          Fault.INVALID,
          address
              + " is this node, which needs no connection to itself"
              + (address.hasLocalScope()
                  ? "; another system is reached only with pekko.actor.provider = cluster"
                  : ""));
    }
    TransportException never = node.whyNeverReachable(anyone);
    if (never != null) {
      throw never;
    }
    var reply = new CompletableFuture<RdmaConnection>();
    open.put(++lastId, reply);
    greet(
        anyone,
        new Wire.Hello(lastId, userData == null ? null : userData.toArray()),
        System.nanoTime());
    return reply;
  }

  void onHello(NodeId from, Wire.Hello hello) {
    byte[] data = hello.userData();
    if (data != null && data.length <= MAX_USER_DATA && !node.is(from)) {
      peers.tell(from, new Peer.UserData(ByteString.fromArray(data)), _ -> {});
    }
    node.courier().send(from, new Wire.Welcome(hello.id()));
  }

  void onWelcome(NodeId from, Wire.Welcome welcome) {
    CompletableFuture<RdmaConnection> reply = open.remove(welcome.id());
    if (reply != null) {
      peers.tell(from, new Peer.Connect(reply), reply::completeExceptionally);
    }
  }

  private void greet(NodeId anyone, Wire.Hello hello, long startNanos) {
    CompletableFuture<RdmaConnection> reply = open.get(hello.id());
    if (reply == null) {
      return;
    }
    if (System.nanoTime() - startNanos > node.settings().connectTimeout().toNanos()) {
      open.remove(hello.id());
      reply.completeExceptionally(
          new TransportException(Fault.UNREACHABLE, node.silenceOf(anyone)));
    } else {
      mailbox.after(node.settings().handshakeRetry(), () -> greet(anyone, hello, startNanos));
      node.courier().send(anyone, hello);
    }
  }
}
