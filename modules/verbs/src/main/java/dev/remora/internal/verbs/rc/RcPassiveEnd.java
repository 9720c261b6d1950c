package dev.remora.internal.verbs.rc;

import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import java.util.ArrayList;
import java.util.List;

/** The queue pairs that serve one peer's {@link SplitLink}. The NIC does all of their work. */
final class RcPassiveEnd implements PassiveEnd {
  private final Nic nic;
  private final Runnable closer = this::tryRelease;
  private final CompletionQueue completions;
  private final List<QueuePair> queuePairs = new ArrayList<>();
  private final LinkEndpoints own;

  RcPassiveEnd(Nic nic, LinkEndpoints peer) {
    this.nic = nic;
    try (var undo = new Undo()) {
      completions = undo.add(new CompletionQueue(nic.context(), 1, null));
      own =
          undo.keepFor(
              new LinkEndpoints(
                  serve(peer.writes(), undo),
                  serve(peer.reads(), undo),
                  serve(peer.probe(), undo)));
    }
    nic.unfinished().add(closer);
  }

  @Override
  public byte[] answer() {
    return own.toBytes();
  }

  @Override
  public String state() {
    return nic.unfinished().contains(closer)
        ? queuePairs.stream()
            .map(QueuePair::state)
            .filter(state -> !state.equals("RTS"))
            .findFirst()
            .orElse("RTS")
        : "ERR";
  }

  @Override
  public boolean tryRelease() {
    if (nic.unfinished().remove(closer)) {
      queuePairs.forEach(QueuePair::halt);
      queuePairs.forEach(QueuePair::close);
      completions.close();
    }
    return true;
  }

  private Endpoint serve(Endpoint peer, Undo undo) {
    QueuePair queuePair =
        undo.add(QueuePair.create(nic.domain(), completions, QueuePair.Shape.LEAST));
    queuePairs.add(queuePair);
    var unconnected = new UnconnectedQueuePair(queuePair, nic, nic.peerAccess());
    unconnected.connect(peer);
    return unconnected.endpoint();
  }
}
