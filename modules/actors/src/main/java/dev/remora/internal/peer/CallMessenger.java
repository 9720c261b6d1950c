package dev.remora.internal.peer;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.internal.model.Action;
import dev.remora.internal.model.Cbor;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.PacedMessenger;
import dev.remora.internal.wire.Wire;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends remote calls and their answers. To a peer with several rails, each also goes over a control
 * channel, so that it arrives while remoting's link is down. Thread-safe.
 */
public final class CallMessenger implements Messenger {
  private final PacedMessenger remoting;
  private final Map<Long, ControlChannels> byIncarnation = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();

  public CallMessenger(PacedMessenger remoting) {
    this.remoting = remoting;
  }

  @Override
  public void send(NodeId to, Wire message) {
    ControlChannels controls = byIncarnation.get(to.incarnation());
    ControlEnd end = controls == null ? null : controls.farthestFromRemoting();
    // Sends keep their order only on one route.
    if (end == null
        || (message instanceof Wire.Run run && actionOf(run.op()) instanceof Action.Send)) {
      remoting.send(to, message);
      return;
    }
    var twice = new Wire.Twice(numbers.incrementAndGet(), message);
    if (!end.send(Cbor.write(twice, null))) {
      remoting.send(to, message);
    } else if (!remoting.isBackedUp(to)) {
      // Answered calls no longer limit their copies, which would pile up behind a slow or dead
      // link.
      remoting.send(to, twice);
    }
  }

  void add(NodeId peer, ControlChannels controls) {
    byIncarnation.put(peer.incarnation(), controls);
  }

  void remove(NodeId peer, ControlChannels controls) {
    byIncarnation.remove(peer.incarnation(), controls);
  }
}
