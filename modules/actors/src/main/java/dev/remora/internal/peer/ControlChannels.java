package dev.remora.internal.peer;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.wire.HandshakeCodec;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * The control channels with one peer, whichever node has opened them. Each handshake goes over all
 * of them and over remoting, so that it arrives while any link lives. Thread-safe.
 */
final class ControlChannels implements Messenger {
  private final Messenger remoting;
  private final ActorRef<Peer.Command> peer;
  private final Set<ControlEnd> ends = ConcurrentHashMap.newKeySet();

  ControlChannels(Messenger remoting, ActorRef<Peer.Command> peer) {
    this.remoting = remoting;
    this.peer = peer;
  }

  @Override
  public void send(NodeId to, Wire message) {
    remoting.send(to, message);
    if (!ends.isEmpty() && message instanceof Wire.Handshake handshake) {
      byte[] bytes = HandshakeCodec.toBytes(handshake);
      ends.forEach(end -> end.send(bytes));
    }
  }

  /** The end of a channel that the peer has opened. */
  ControlEnd accept(Channel channel, Runnable wake) {
    ControlEnd end = newEnd(wake, _ -> {}, (_, _) -> {});
    end.attach(channel);
    return end;
  }

  /** An end that has no channel yet. Its poller runs the last two actions. */
  ControlEnd newEnd(
      Runnable wake, LongConsumer onRoundTrip, BiConsumer<ControlEnd, String> onClosed) {
    var end =
        new ControlEnd(
            new ControlEnd.Listener() {
              @Override
              public void onHandshake(byte[] message) {
                HandshakeCodec.fromBytes(message).ifPresent(it -> peer.tell(new Peer.FromPeer(it)));
              }

              @Override
              public void onPong(long roundTripNanos) {
                onRoundTrip.accept(roundTripNanos);
              }

              @Override
              public void onClosed(ControlEnd closed, String why) {
                ends.remove(closed);
                onClosed.accept(closed, why);
              }
            },
            wake);
    ends.add(end);
    return end;
  }
}
