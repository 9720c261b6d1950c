package dev.remora.internal.shm;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The owner's record of which process has which lane. It holds the control file's mapping.
 * Thread-safe, because inboxes have owners of their own.
 */
final class Lanes {
  private final ControlFile control;
  private final Identity self;
  private final BitSet taken = new BitSet();
  private final List<End> inUse = new ArrayList<>();
  private long lastGeneration;
  private boolean closed;

  Lanes(ControlFile control, Identity self) {
    this.control = control;
    this.self = self;
  }

  synchronized PassiveEnd open(PeerProcess initiator, long token) {
    if (closed) {
      throw Shm.shutDown();
    }
    // An inbox that closes does not wait for a frozen sender, so nobody else may come back for
    // these.
    inUse.stream().filter(end -> end.releasing).toList().forEach(End::tryRelease);
    int index = taken.nextClearBit(0);
    if (index == ControlFile.MAX_LANES) {
      throw new TransportException(
          Fault.OVERLOADED,
          "this node has accepted " + index + " shared-memory connections, the most it can");
    }
    var end = new End(initiator, new Answer(self, token, index, ++lastGeneration));
    end.lane.open();
    taken.set(index);
    inUse.add(end);
    return end;
  }

  /** Whether a living process may be moving bytes of this slot. Also answers after the close. */
  synchronized boolean anyBusyWith(int slot) {
    if (closed) {
      releaseAll();
    }
    for (End end : inUse) {
      if (end.lane.isBusyWith(slot) && !end.initiator.hasExited()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Closes every lane, and unmaps the control file. If a peer is in mid-copy, the mapping stays
   * until a later release finds that it has finished, so that no release is ever reported early.
   */
  synchronized void close() {
    closed = true;
    if (inUse.isEmpty()) {
      control.unmap();
    }
    releaseAll();
  }

  private void releaseAll() {
    List.copyOf(inUse).forEach(End::tryRelease);
  }

  private final class End implements PassiveEnd {
    private final PeerProcess initiator;
    private final Answer answer;
    private final Lane lane;
    private boolean releasing;
    private boolean released;

    End(PeerProcess initiator, Answer answer) {
      this.initiator = initiator;
      this.answer = answer;
      this.lane = control.lane(answer.lane(), answer.generation());
    }

    @Override
    public byte[] answer() {
      return answer.toBytes();
    }

    @Override
    public boolean tryRelease() {
      synchronized (Lanes.this) {
        return release();
      }
    }

    private boolean release() {
      if (released) {
        return true;
      }
      releasing = true;
      lane.close();
      if (!lane.tryRetire() && !initiator.hasExited()) {
        return false;
      }
      released = true;
      inUse.remove(this);
      taken.clear(answer.lane());
      if (closed && inUse.isEmpty()) {
        control.unmap();
      }
      return true;
    }
  }
}
