package dev.remora.internal.shm.control;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The owner's record of which process has which lanes. It holds the control file's mapping.
 * Thread-safe.
 */
public final class Lanes {
  private final ControlFile control;
  private final Identity self;
  private final BitSet taken = new BitSet();
  private final List<End> inUse = new ArrayList<>();
  private long lastGeneration;
  private boolean closed;

  public Lanes(ControlFile control, Identity self) {
    this.control = control;
    this.self = self;
  }

  public synchronized PassiveEnd open(PeerProcess initiator, long token) {
    if (closed) {
      throw Shm.shutDown();
    }
    // Reclaims connections whose release was begun while their initiator was frozen in a lane.
    inUse.stream().filter(end -> end.releasing).toList().forEach(End::tryRelease);
    int index = taken.nextClearBit(0);
    if (index == ControlFile.MAX_CONNECTIONS) {
      throw new TransportException(
          Fault.OVERLOADED,
          "this node has accepted " + index + " shared-memory connections, the most it can");
    }
    var end = new End(initiator, new Answer(self, token, index, ++lastGeneration));
    end.lanes.forEach(Lane::open);
    taken.set(index);
    inUse.add(end);
    return end;
  }

  /** Whether a living process may be moving bytes of this slot. Also answers after the close. */
  public synchronized boolean anyBusyWith(int slot) {
    if (closed) {
      releaseAll();
    }
    for (End end : inUse) {
      if (end.isBusyWith(slot) && !end.initiator.hasExited()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Closes every lane, and unmaps the control file. If a peer is in mid-copy, the mapping stays
   * until a later release finds that it has finished, so that no release is ever reported early.
   */
  public synchronized void close() {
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
    private final List<Lane> lanes;
    private boolean releasing;
    private boolean released;

    End(PeerProcess initiator, Answer answer) {
      this.initiator = initiator;
      this.answer = answer;
      this.lanes = control.lanes(answer);
    }

    boolean isBusyWith(int slot) {
      for (Lane lane : lanes) {
        if (lane.isBusyWith(slot)) {
          return true;
        }
      }
      return false;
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
      lanes.forEach(Lane::close);
      if (!lanes.stream().allMatch(Lane::tryRetire) && !initiator.hasExited()) {
        return false;
      }
      released = true;
      inUse.remove(this);
      taken.clear(answer.connection());
      if (closed && inUse.isEmpty()) {
        control.unmap();
      }
      return true;
    }
  }
}
