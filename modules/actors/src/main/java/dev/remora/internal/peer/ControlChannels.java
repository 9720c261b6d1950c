package dev.remora.internal.peer;

import dev.remora.internal.model.Cbor;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The control channels with one peer, whichever node has opened them. Each handshake goes over all
 * of them and over remoting, so that it arrives while any link lives. Thread-safe.
 */
final class ControlChannels implements Messenger {
  private final Messenger remoting;
  private final Consumer<Wire> receiver;
  private final Set<ControlEnd> ends = ConcurrentHashMap.newKeySet();

  /** {@code receiver} gets what arrives, on a poller. */
  ControlChannels(Messenger remoting, Consumer<Wire> receiver) {
    this.remoting = remoting;
    this.receiver = receiver;
  }

  @Override
  public void send(NodeId to, Wire message) {
    remoting.send(to, message);
    if (!ends.isEmpty() && message instanceof Wire.Handshake handshake) {
      byte[] bytes = Cbor.write(handshake, null);
      ends.forEach(end -> end.send(bytes));
    }
  }

  /**
   * The connected end on the highest rail, or null. On TCP, the first rail is remoting's own link.
   */
  @Nullable ControlEnd farthestFromRemoting() {
    return ends.stream()
        .filter(ControlEnd::isAttached)
        .max(Comparator.comparingInt(it -> it.rail))
        .orElse(null);
  }

  /** The end of a channel that the peer has opened. */
  ControlEnd accept(int rail, Channel channel, Runnable wake) {
    ControlEnd end = newEnd(rail, wake, _ -> {}, (_, _) -> {});
    end.attach(channel);
    return end;
  }

  /** An end that has no channel yet. Its poller runs the last two actions. */
  ControlEnd newEnd(
      int rail, Runnable wake, LongConsumer onRoundTrip, BiConsumer<ControlEnd, String> onClosed) {
    var end =
        new ControlEnd(
            rail,
            new ControlEnd.Listener() {
              @Override
              public void onMessage(byte[] message) {
                receiver.accept(Cbor.read(message, Wire.class, null));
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
