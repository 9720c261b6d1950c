package dev.remora.internal.peer;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.wire.ControlCodec;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends remote calls and their answers. To a peer with several rails, each also goes over a control
 * channel, so that it arrives while remoting's link is down. Thread-safe.
 */
public final class CallMessenger implements Messenger {
  private final Messenger remoting;
  private final Map<Long, ControlChannels> byIncarnation = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();

  public CallMessenger(Messenger remoting) {
    this.remoting = remoting;
  }

  @Override
  public void send(NodeId to, Wire message) {
    ControlChannels controls = byIncarnation.get(to.incarnation());
    ControlEnd end = controls == null ? null : controls.farthestFromRemoting();
    if (end == null) {
      remoting.send(to, message);
    } else {
      var twice = new Wire.Twice(numbers.incrementAndGet(), message);
      remoting.send(to, twice);
      end.send(ControlCodec.toBytes(twice));
    }
  }

  void add(NodeId peer, ControlChannels controls) {
    byIncarnation.put(peer.incarnation(), controls);
  }

  void remove(NodeId peer, ControlChannels controls) {
    byIncarnation.remove(peer.incarnation(), controls);
  }
}
