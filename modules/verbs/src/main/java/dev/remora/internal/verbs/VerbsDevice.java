package dev.remora.internal.verbs;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One port of an RDMA NIC, which carries work over reliable connections. */
public final class VerbsDevice implements Device {
  static final String TRANSPORT = "verbs";

  private final Nic nic;

  /** Closes each pending link and passive end that is left. Connected links are not in here. */
  private final Set<Runnable> unfinished = ConcurrentHashMap.newKeySet();

  VerbsDevice(Nic nic) {
    this.nic = nic;
  }

  /** Opens the main device alone, or says why there is none and what to do. It knows no GPU. */
  public static Availability open(VerbsSettings settings) {
    return Nics.open(settings, List.of(), VerbsDevice::noGpu).main();
  }

  private static String noGpu(int ordinal) {
    throw new TransportException(
        Fault.UNSUPPORTED, "the place of GPU " + ordinal + " is not known here; name the device");
  }

  @Override
  public String transport() {
    return TRANSPORT;
  }

  @Override
  public String description() {
    return nic.description();
  }

  @Override
  public Releasable register(Grant grant) {
    if (nic.provider().bytesCopiedByPoll() > 0) {
      grant.setReceivesLate();
    }
    // No peer can come through a failed device, and the grant must still serve other transports.
    return openNic().health().fatal() == null ? nic.registrations().add(grant) : () -> true;
  }

  /** If that fails, the release tries it again. */
  @Override
  public void bar(Grant grant) {
    nic.registrations().tryBar(grant);
  }

  @Override
  public PendingLink dial() {
    return SplitPendingLink.create(workingNic(), unfinished);
  }

  @Override
  public PendingLink dialInbox() {
    return new VerbsPendingLink(workingNic(), true, unfinished);
  }

  @Override
  public Inlet openInlet(ReceiveQueue receives) {
    return new VerbsInlet(workingNic(), receives);
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return SplitPassiveEnd.create(workingNic(), SplitEndpoints.fromBytes(offer), unfinished);
  }

  @Override
  public void watch(Runnable wake) {
    openNic().events().watch(wake);
  }

  @Override
  public List<String> serviceEvents() {
    if (nic.context().isClosed() || nic.health().fatal() != null) {
      return List.of();
    }
    List<String> lines = onEvents(nic.events().take());
    if (nic.health().fatal() == null) {
      nic.events().rearm();
    }
    return lines;
  }

  /** Acts on events, and returns the lines for the log. */
  List<String> onEvents(List<AsyncEvents.Event> events) {
    List<String> lines = new ArrayList<>();
    for (AsyncEvents.Event event : events) {
      String line = nic.health().onEvent(event);
      if (line != null) {
        lines.add(line);
      }
    }
    if (nic.health().fatal() != null) {
      // With the passive ends gone no peer reaches memory, even if it cannot be deregistered.
      closeUnfinished();
      nic.registrations().close();
    }
    return lines;
  }

  /** A link that is still open fails at its next step, and keeps what it needs until it closes. */
  @Override
  public void close() {
    closeUnfinished();
    nic.close();
  }

  private void closeUnfinished() {
    List.copyOf(unfinished).forEach(Runnable::run);
  }

  Set<Runnable> unfinished() {
    return unfinished;
  }

  Nic workingNic() {
    String fatal = openNic().health().fatal();
    if (fatal != null) {
      throw new TransportException(Fault.UNREACHABLE, fatal);
    }
    return nic;
  }

  private Nic openNic() {
    if (nic.context().isClosed()) {
      throw new TransportException(
          Fault.SHUT_DOWN, "the device " + nic.context().name() + " has been closed");
    }
    return nic;
  }
}
