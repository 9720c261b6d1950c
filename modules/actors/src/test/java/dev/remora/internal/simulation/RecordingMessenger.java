package dev.remora.internal.simulation;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Records one node's messages, and passes on those that the test does not drop. */
public final class RecordingMessenger implements Messenger {
  public final List<Wire> sent = new ArrayList<>();
  public Predicate<Wire> drops = _ -> false;
  public Messenger next = (_, _) -> {};

  @Override
  public void send(NodeId to, Wire message) {
    sent.add(message);
    if (!drops.test(message)) {
      next.send(to, message);
    }
  }

  public <T extends Wire> List<T> sent(Class<T> type) {
    return sent.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
