package dev.remora.internal.verbs;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One inbox's part of an EFA. Without a shared receive queue, each sender's end takes a receive
 * when its message has come, as on the transports that copy. It keeps what it needs when the device
 * is closed first.
 */
final class EfaInlet extends Resource implements Inlet {
  private final Nic nic;
  private final EfaLimits limits;
  private final ReceiveQueue receives;
  private final Alarm alarm = new Alarm();
  private final List<EfaInletEnd> ends = new ArrayList<>();
  private boolean toldOfFailure;

  EfaInlet(Nic nic, EfaLimits limits, ReceiveQueue receives) {
    super(nic.domain(), nic.waiter());
    this.nic = nic;
    this.limits = limits;
    this.receives = receives;
  }

  @Override
  public PassiveEnd accept(byte[] offer, Arrivals arrivals) {
    EfaEndpoint peer = EfaEndpoint.fromBytes(offer);
    String problem = isClosed() ? "the inbox has been closed" : problem();
    if (problem != null) {
      throw new TransportException(Fault.UNREACHABLE, problem);
    }
    var end =
        new EfaInletEnd(
            new SrdEnd(nic, limits, EfaInletEnd.SIZE, receives.maxBytes()),
            peer,
            receives,
            arrivals,
            alarm);
    ends.add(end);
    // An owner that sleeps has not armed the new end.
    alarm.run();
    return end;
  }

  @Override
  public int progress() {
    String problem = isClosed() || toldOfFailure ? null : problem();
    if (problem != null) {
      toldOfFailure = true;
      releaseEnds();
      receives.fail(problem);
      return 1;
    }
    ends.removeIf(EfaInletEnd::isReleased);
    int count = 0;
    for (int i = 0; i < ends.size(); i++) {
      count += ends.get(i).progress();
    }
    return count;
  }

  @Override
  public void arm(Runnable wake) {
    alarm.arm(wake);
    ends.forEach(EfaInletEnd::arm);
  }

  @Override
  void destroy() {
    releaseEnds();
  }

  private void releaseEnds() {
    ends.forEach(EfaInletEnd::tryRelease);
    ends.clear();
  }

  private @Nullable String problem() {
    return nic.context().isClosed() ? "the device has been closed" : nic.health().fatal();
  }
}
