package dev.remora.internal.shm;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.CopyingLink;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;

/** An inbox's senders on this host. It shares only thread-safe parts with its device. */
final class ShmInlet implements Inlet {
  private final Identity self;
  private final Lanes lanes;
  private final Waiter waiter;
  private final ReceiveQueue receives;

  /** In the order of their turns. */
  private final Deque<RingEnd> ends = new ArrayDeque<>();

  private volatile Runnable wake = () -> {};
  private boolean closed;

  ShmInlet(Identity self, Lanes lanes, Waiter waiter, ReceiveQueue receives) {
    this.self = self;
    this.lanes = lanes;
    this.waiter = waiter;
    this.receives = receives;
  }

  @Override
  public PassiveEnd accept(byte[] offerBytes, Arrivals arrivals) {
    if (closed) {
      throw new TransportException(Fault.SHUT_DOWN, "the inbox is closed");
    }
    InboxOffer offer = InboxOffer.fromBytes(offerBytes);
    Deque<Runnable> undo = new ArrayDeque<>();
    try {
      var end = new RingEnd(open(offer, undo), receives, arrivals, () -> wake.run());
      undo.clear();
      // The owner may be asleep already, and no sender would wake it for a ring it has not armed.
      end.arm();
      ends.add(end);
      return end;
    } catch (IOException e) {
      throw self.cannotReach(offer.lane().initiator(), e);
    } finally {
      undo.forEach(Runnable::run);
    }
  }

  private RingEnd.Parts open(InboxOffer offer, Deque<Runnable> undo) throws IOException {
    PeerProcess sender = PeerProcess.of(offer.lane().initiator());
    PassiveEnd lane = lanes.open(sender, offer.lane().token());
    undo.push(lane::tryRelease);
    Bell.Address address = waiter.newAddress();
    Bell bell = waiter.connect(address, sender.pid(), offer.bell());
    undo.push(bell::close);
    UUID nonce = UUID.randomUUID();
    MemFile file = MemFile.create(MemFile.Kind.RING, nonce);
    undo.push(file::close);
    var answer =
        new InboxAnswer(
            Answer.fromBytes(lane.answer()), address, file.fd(), nonce, receives.maxBytes());
    return new RingEnd.Parts(lane, file, Ring.create(file), bell, answer);
  }

  @Override
  public int progress() {
    long bytes = 0;
    for (int left = ends.size(); left > 0 && bytes < CopyingLink.SLICE_BYTES; left--) {
      RingEnd end = ends.element();
      bytes += end.drain();
      ends.remove();
      if (!end.isStopped()) {
        ends.add(end);
      }
    }
    return bytes == 0 ? 0 : 1;
  }

  @Override
  public void arm(Runnable newWake) {
    wake = newWake;
    ends.forEach(RingEnd::arm);
  }

  @Override
  public void close() {
    closed = true;
    ends.forEach(RingEnd::tryRelease);
    ends.clear();
  }
}
