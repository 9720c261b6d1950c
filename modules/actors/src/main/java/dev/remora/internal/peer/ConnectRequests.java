package dev.remora.internal.peer;

import dev.remora.RdmaConnection;
import dev.remora.RdmaManager;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.Messenger;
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
public final class ConnectRequests {
  private static final int MAX_USER_DATA = 1024;

  /** See {@code Rdma.connect}. */
  public record Connect(
      Address address, @Nullable ByteString userData, CompletableFuture<RdmaConnection> reply)
      implements RdmaManager.Command, Asking {}

  private record Open(Address address, CompletableFuture<RdmaConnection> reply) {}

  private final Node node;
  private final Messenger messenger;
  private final Mailbox mailbox;
  private final Peers peers;
  private final Map<Long, Open> open = new HashMap<>();
  private long lastId;

  public ConnectRequests(Node node, Messenger messenger, Mailbox mailbox, Peers peers) {
    this.node = node;
    this.messenger = messenger;
    this.mailbox = mailbox;
    this.peers = peers;
  }

  public void onConnect(Connect request) {
    Stages.answer(request.reply, () -> connect(request.address, request.userData));
  }

  /** Fails the requests for an address whose node cannot be talked to. */
  public void failAll(Address address, TransportException why) {
    open.values().removeIf(it -> it.address.equals(address) && it.reply.completeExceptionally(why));
  }

  private CompletableFuture<RdmaConnection> connect(
      Address address, @Nullable ByteString userData) {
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
    open.put(++lastId, new Open(address, reply));
    greet(
        anyone,
        new Wire.Hello(lastId, userData == null ? null : userData.toArray()),
        node.clock().nanoTime());
    return reply;
  }

  public void onHello(NodeId from, Wire.Hello hello) {
    byte[] data = hello.userData();
    if (data != null && data.length <= MAX_USER_DATA && !node.is(from)) {
      peers.tell(from, new Peer.UserData(ByteString.fromArray(data)), _ -> {});
    }
    messenger.send(from, new Wire.Welcome(hello.id()));
  }

  public void onWelcome(NodeId from, Wire.Welcome welcome) {
    Open request = open.remove(welcome.id());
    if (request != null) {
      peers.tell(from, new Peer.Connect(request.reply), request.reply::completeExceptionally);
    }
  }

  private void greet(NodeId anyone, Wire.Hello hello, long startNanos) {
    Open request = open.get(hello.id());
    if (request == null) {
      return;
    }
    if (node.clock().nanoTime() - startNanos > node.settings().connectTimeout().toNanos()) {
      open.remove(hello.id());
      request.reply.completeExceptionally(
          new TransportException(Fault.UNREACHABLE, node.silenceOf(anyone)));
    } else {
      mailbox.after(node.settings().handshakeRetry(), () -> greet(anyone, hello, startNanos));
      messenger.send(anyone, hello);
    }
  }
}
