package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.channel.ChannelQueues;
import dev.remora.internal.verbs.channel.PacketBuffers;
import dev.remora.internal.verbs.core.Health;
import dev.remora.internal.verbs.core.MemoryRegion;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Receives;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;

/** The queue pair of a channel on a reliable connection, with its completions and its buffers. */
final class RcChannelEnd {
  /** They pin 304 KiB. */
  static final PacketBuffers BUFFERS = new PacketBuffers(16 << 10, 8);

  private final Nic nic;
  private final WatchedQueue watched;
  private final MemoryRegion region;
  private final QueuePair queuePair;
  private final UnconnectedQueuePair unconnected;
  private final Health.Uptime uptime;

  RcChannelEnd(Nic nic) {
    this.nic = nic;
    uptime = nic.health().uptime();
    try (var undo = new Undo()) {
      watched = WatchedQueue.create(nic, BUFFERS.sends() + BUFFERS.receives(), undo);
      region =
          undo.add(MemoryRegion.allocate(nic.domain(), BUFFERS.bytes(), IBV_ACCESS_LOCAL_WRITE));
      var shape = new QueuePair.Shape(BUFFERS.sends(), 1, nic.settings().maxInlineBytes());
      queuePair =
          undo.add(
              QueuePair.create(nic.domain(), watched.completions(), shape, BUFFERS.receives()));
      if (queuePair.shape().depth() < shape.depth()) {
        throw new TransportException(
            Fault.UNSUPPORTED,
            "%s makes no send queue of %d requests, which messages need; use another transport"
                .formatted(nic.context().name(), shape.depth()));
      }
      unconnected = undo.keepFor(new UnconnectedQueuePair(queuePair, nic, 0));
    }
  }

  Endpoint endpoint() {
    return unconnected.endpoint();
  }

  ChannelQueues connect(Endpoint peer) {
    return new ChannelQueues(
        BUFFERS,
        watched,
        region,
        new Receives(nic.context(), queuePair, region),
        new RcSends(unconnected.connect(peer), region),
        uptime,
        this::close);
  }

  void close() {
    queuePair.halt();
    queuePair.close();
    region.close();
    watched.close();
  }
}
