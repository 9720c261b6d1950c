package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_WR_RDMA_WRITE;
import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.verbs.core.Attempt;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Opens a {@link SplitLink}. The link's completions go to its poller, which does not have the link
 * yet, so the probe has a queue pair and a completion queue of its own.
 */
final class LinkAttempt implements Attempt<Link> {
  private final Nic nic;
  private final LinkQueues writeQueues;
  private final LinkQueues readQueues;
  private final WatchedQueue probeCompletions;
  private final QueuePair probeQueuePair;
  private final UnconnectedQueuePair writes;
  private final UnconnectedQueuePair reads;
  private final UnconnectedQueuePair probe;
  private @Nullable RequestWriter probeRequests;
  private @Nullable Link link;

  LinkAttempt(Nic nic, LinkQueues.Factory factory, int poller) {
    this.nic = nic;
    try (var undo = new Undo()) {
      writeQueues = factory.create(poller, undo);
      readQueues = factory.create(poller, undo);
      probeCompletions = WatchedQueue.create(nic, 1, undo);
      probeQueuePair =
          undo.add(
              QueuePair.create(
                  nic.domain(), probeCompletions.completions(), QueuePair.Shape.LEAST));
      // Transfers flow one way, so the peer gets no access through this end.
      writes = new UnconnectedQueuePair(writeQueues.queuePair(), nic, 0);
      reads = new UnconnectedQueuePair(readQueues.queuePair(), nic, 0);
      probe = undo.keepFor(new UnconnectedQueuePair(probeQueuePair, nic, 0));
    }
  }

  @Override
  public byte[] offer() {
    return new LinkEndpoints(writes.endpoint(), reads.endpoint(), probe.endpoint()).toBytes();
  }

  @Override
  public void connect(byte[] answer) {
    LinkEndpoints peer = LinkEndpoints.fromBytes(answer);
    link =
        new SplitLink(
            new RcLink(nic, writeQueues, writes.connect(peer.writes())),
            new RcLink(nic, readQueues, reads.connect(peer.reads())));
    probeRequests = new RequestChain(probe.connect(peer.probe()));
  }

  /** A write of zero bytes needs no key. */
  @Override
  public void sendProbe() {
    RequestWriter requests = requireNonNull(probeRequests);
    requests.start(IBV_WR_RDMA_WRITE);
    requests.setRemote(requests.add(0, IBV_WR_RDMA_WRITE, 0), 0, 0);
    Calls.check("ibv_post_send", requests.ringDoorbell());
  }

  @Override
  public boolean pollProbe(Runnable wake) {
    return probeCompletions.pollOne(wake);
  }

  @Override
  public Link finish() {
    closeProbe();
    return requireNonNull(link);
  }

  @Override
  public void close() {
    closeProbe();
    writeQueues.close();
    readQueues.close();
  }

  private void closeProbe() {
    probeQueuePair.halt();
    probeQueuePair.close();
    probeCompletions.close();
  }
}
